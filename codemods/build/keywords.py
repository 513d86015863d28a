"""The keyword arguments of CMake functions, such as `add_app(name LIBS a b)`."""

from codemods.build.model import REFERENCE, Item, Role, Word

_LOOKUPS = (Role.SEARCHED, Role.PROBED, Role.COMPONENT)


def keyword_of(route: tuple[Word, ...]) -> str:
    """Empty unless the route ends in a call's argument. A function may pass on all of its own."""
    if not (route[-1].keyword or "#" in route[-1].variable):
        return ""
    for word in reversed(route):
        if word.keyword or not ("#" in word.variable or word.variable in ("ARGN", "ARGV")):
            return word.keyword
    return ""


def is_settled_by_keyword(item: Item) -> bool:
    """Whether a keyword has called the word a library, and this use inside the function agrees.

    Functions test, print and convert such names in many ways. It matters only if they look for a
    file, or make the name part of a longer one.
    """
    if not any(word.keyword and word.role is not Role.STORED for word in item.route[:-1]):
        return False
    name = item.route[0].text
    outside_variables = REFERENCE.sub("", REFERENCE.sub("", item.text))
    is_longer = item.role is Role.LIBRARY and item.text != name and name in outside_variables
    return not is_longer and item.role not in _LOOKUPS
