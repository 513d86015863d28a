"""What the text before a `{` or a `;` declares."""

import re
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.syntax.cpp.lexer import flatten

NAMESPACE, LINKAGE, CLASS, ENUM = "namespace", "linkage", "class", "enum"
FUNCTION, BLOCK = "function", "block"

_NOT_NAMES = frozenset(
    """alignas alignof catch decltype explicit for if noexcept requires return sizeof
    static_assert switch throw while void int __attribute__ __declspec __launch_bounds__ __align__
    __cluster_dims__ __maxnreg__ _Pragma __pragma""".split()  # noqa: SIM905
)
_KEYWORDS = ("namespace", "extern", "enum", "class", "struct", "union")
_ATTRIBUTE = regex(r"\[ *\]|\b(?:__attribute__|__declspec|alignas|__align__) *\( *\)")
_NAMESPACE = regex(r"\b(inline\s+)?namespace\b([\w:\s]*)(?:\( *\)\s*)?$")
_CLASS = regex(r"\b(enum(?:\s+(?:class|struct))?|class|struct|union)\b")
_ACCESS = regex(r"p(?<!\wp)(?:ublic|rotected|rivate)\s*:(?!:)")
_LONE_COLON = regex(r"(?<!:):(?!:)")
_QUALIFIED = r"(?:\w+\s*(?:< *>\s*)?::\s*)*"
_CALLED = regex(rf"(?<![\w~])({_QUALIFIED})(operator\b[^(]+|(?:~\s*)?\b\w+)\s*(?:< *>\s*)?\(", re.S)


class Head(NamedTuple):
    kind: str
    name: tuple[str, ...] = ()  # with its qualifier; empty where there is none
    bases: tuple[tuple[str, ...], ...] = ()
    is_inline: bool = False
    name_start: int = 0  # offsets in the head's text; for a function, of its qualifier
    parameters: int = 0  # of a function's `(`


def name_parts(flat: str) -> tuple[str, ...]:
    """`::a::b< >::c` as `("", "a", "b", "c")`."""
    return tuple(re.sub(r"< *>|\s", "", flat).split("::"))


def is_lambda(head: str) -> bool:
    return bool(re.search(r"\[[&=\w\s,*]*\]\s*(?:\([^;{}]*\))?[\w\s>:-]*$", head[-300:]))


def read_head(text: str, may_be_function: bool = True) -> Head:
    # Plain searches for words spare most heads the patterns.
    has_keyword = any(keyword in text for keyword in _KEYWORDS)
    if not (has_keyword or may_be_function):
        return Head(BLOCK)
    flat = flatten(text)
    if "[" in flat or "__" in flat or "alignas" in flat:
        flat = _ATTRIBUTE.sub(lambda match: " " * len(match[0]), flat)
    if flat.count("(") > flat.count(")"):
        return Head(BLOCK)
    if not has_keyword:
        return _function(flat, text) or Head(BLOCK)
    if match := _NAMESPACE.search(flat):
        words = re.sub(r"\s*::\s*(?:inline\s+)?", "::", match[2]).split()
        name = name_parts(words[0]) if words else ()
        return Head(NAMESPACE, name, is_inline=bool(match[1]), name_start=match.start(2))
    if re.search(r'\bextern\s*" *"\s*$', flat):
        return Head(LINKAGE)
    return _class(flat) or (may_be_function and _function(flat, text)) or Head(BLOCK)


def _class(flat: str) -> Head | None:
    keywords = list(_CLASS.finditer(flat))
    if not keywords:
        return None
    keyword = keywords[-1]
    own, *bases = _LONE_COLON.split(flat[keyword.end() :], maxsplit=1)
    own = re.sub(r"\b[A-Z_][A-Z_0-9]*\s*\( *\)(?=\s*\w)|\bfinal\b", "", own)
    if re.search(r"[(=*&]", own):
        return None
    names = re.findall(rf"(?<!\w){_QUALIFIED}\w+", own)
    listed = re.sub(r"\b(?:public|protected|private|virtual)\b", "", "".join(bases))
    return Head(
        ENUM if keyword[0].startswith("enum") else CLASS,
        name_parts(names[-1]) if names else (),
        tuple(name_parts(base) for base in listed.split(",") if base.strip()),
        is_inline=keyword[0] == "enum",
        name_start=keyword.start(),
    )


def _function(flat: str, text: str) -> Head | None:
    flat = _ACCESS.sub(lambda match: " " * len(match[0]), flat)
    end = len(flat)
    if tail := re.search(r"\)[\w\s&]*?(->|:(?!:)|\brequires\b|=)", flat):
        end = tail.start(1)
        # In `A() : x{`, the brace starts an initializer and not the body.
        if tail[1] == ":" and text.rstrip()[-1] not in ")}.":
            return None
    if "=" in flat[:end]:
        return None
    end = flat.rfind("(", 0, end) + 1  # spares the pattern the blanked parameters
    calls = [
        call
        for call in _CALLED.finditer(flat.replace("operator_", "operator "), 0, end)
        if call[2].strip() not in _NOT_NAMES
    ]
    # A word in capitals before parentheses is more likely a macro than the function's name.
    calls = [call for call in calls if call[1] or not call[2].isupper()] or calls
    if not calls:
        return None
    call = calls[-1]
    name = " ".join(text[call.start(2) : call.end(2)].split())
    qualifier = name_parts(call[1])[:-1]
    start = call.start() + len(call[0]) - len(call[0].lstrip())
    return Head(FUNCTION, (*qualifier, name), name_start=start, parameters=call.end() - 1)
