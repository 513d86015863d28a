def macros():
    return dict(define_macros=[
        ("OTHER", "1"),
    ])
