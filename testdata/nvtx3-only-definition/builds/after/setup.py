extension = Extension(define_macros=[("OTHER", None)], flags=[])
