extension = Extension(define_macros=[("APP_MODERN", "1"), ("OTHER", None)], flags=["-DAPP_MODERN"])
