EXTRA = set()
