from setuptools import Extension


def extension(version):
    notes = [
        "version {}".format(
            version),
        "one "
        "two",
    ]
    return Extension("app", ["app.c"], libraries=["dl"]), notes
