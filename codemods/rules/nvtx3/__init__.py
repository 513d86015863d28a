def needles(o):
    return []


def wakes(s, o):
    return False
