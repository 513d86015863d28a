def macros():
    return dict(define_macros=[
        ("APP_NVTX3",
         "1"),
        ("OTHER", "1"),
    ])
