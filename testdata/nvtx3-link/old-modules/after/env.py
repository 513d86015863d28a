import os

print "Python 2", os.environ["NVTOOLSEXT_PATH"]
