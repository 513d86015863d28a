import sys

shared = ["cudart", "nvToolsExt"]
libraries = ["cudart", "nvToolsExt"]
if sys.platform == "win32":
    libraries.append("nvToolsExt64_1")
else:
    link_flags = ["-lnvToolsExt"]
setup(ext_modules=[Extension("app", libraries=libraries + shared)])
