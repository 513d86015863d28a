"""How one identifier stands in the code: its qualifier, and whether it is being declared."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.syntax.cpp.heads import (
    CLASS,
    ENUM,
    FUNCTION,
    LINKAGE,
    NAMESPACE,
    name_parts,
    read_head,
)
from codemods.syntax.cpp.lexer import (
    IDENTIFIER,
    WINDOW,
    closing,
    flatten,
    is_word_at,
    opening,
    skip_space,
    statement_before,
    token_before,
)
from codemods.syntax.cpp.scopes import Outline, Scope

Path = tuple[str, ...]

# What a declaration makes of a name. NAMESPACE and CLASS are among them.
FORWARD, ALIAS, IMPORT, VALUE, PARAMETER = "forward", "alias", "import", "value", "parameter"

# A name after one of these is used, not declared.
_KEYWORDS = frozenset(
    """return new delete throw case else do goto sizeof typeid const constexpr volatile static
    extern inline typename typedef using namespace friend public protected private virtual
    mutable thread_local register explicit operator template co_return co_await co_yield and or not
    class struct union enum __device__ __host__ __shared__""".split()  # noqa: SIM905
)
_QUALIFIED = regex(rf"\s*((?:::\s*)?{IDENTIFIER}(?:\s*::\s*{IDENTIFIER})*)")
_DECLARATOR_END = regex(r"\s*(?:[;=,(){}\[\]<>#\\]|:(?!:)|/[/*])")
_REMARK = regex(r"[};\s]*//")  # on a line of its own, or after a closing brace
_ACCESS = regex(r"\b(public|protected|private)\s*:(?!:)")
_POINTER_HEAD = regex(r"\s*\w[\w\s:*&<>]*\(\s*\*\s*")
_POINTER_PARAMETER = regex(r"[(,][\w\s:*&<>]*\w[\s*&>]*\(\s*\*\s*\Z")
# These are matched against flattened text.
_EARLIER_DECLARATOR = r"\s*(?:[\w:]+(?:<\s*>)?(?:\s+[*&]*|[*&]+\s*))+\w+\s*[=,(\[].*(?<=,)[\s*&]*"
_COMPUTED_TYPE = regex(r"(?!\s*return\b)[\w\s]*\b(?:decltype|_*typeof_*|__attribute__)\s*\( *\)\s*")
_NO_DECLARATORS = r"\b(?:return|throw|case|else|new|delete|using|template|operator)\b|(?<!:):(?!:)"


class Written(NamedTuple):
    """A name with its qualifier. `parts` starts with "" after a leading `::`."""

    parts: Path
    start: int
    last: int  # where the last part starts
    end: int


class Declaration(NamedTuple):
    kind: str
    scope: Scope
    target: Path = ()  # for ALIAS and IMPORT: what it stands for, as written
    inner: Path = ()  # for `namespace a::b::c`: the parts before the name


def written_at(code: str, offset: int, name: str) -> Written | None:
    """None for a bare member, a label, a destructor and a part of a pasted token."""
    parts, start = [name], offset
    token, position = token_before(code, start)
    if token == "template" and token_before(code, position)[0] == "::":
        token, position = token_before(code, position)
    while token == "::":
        word, word_start = token_before(code, position)
        if word == ">" and code[position - 1] == ">":
            word, word_start = token_before(code, opening(code, word_start))
            if word != "template":
                return None
        if not is_word_at(word, 0) or word in _KEYWORDS or _ends_before(code, word, word_start):
            parts.append("")
            start = position
            break
        parts.append(word)
        start = word_start
        token, position = token_before(code, start)
    end = offset + len(name)
    is_member = token == "." or (token == "->" and not _starts_return_type(code, position))
    if token == "," and re.search(r"offsetof\s*\([^()]*$", statement_before(code, start)):
        is_member = True
    is_label = token == "goto" or (token in ";{}" and re.match(":(?!:)", code[end : end + 2]))
    is_pasted = token == "#" or code.startswith("##", skip_space(code, end))
    if is_pasted or is_label or token == "~" or (is_member and len(parts) == 1):
        return None
    return Written(tuple(reversed(parts)), start, offset, end)


def _starts_return_type(code: str, arrow: int) -> bool:
    """Whether the `->` follows the head of a function or a lambda."""
    before = statement_before(code, arrow)
    qualifiers = r"(?:\s|&|\b(?:const|mutable|constexpr|noexcept(?:\s*\([^()]*\))?))*$"
    head = re.sub(qualifiers, "", before, count=1)
    if not head.endswith(")"):
        return False
    name = head[: opening(head, len(head) - 1)].rstrip()
    if name.endswith("]") and not name.endswith("operator[]"):
        return not re.search(
            r"[)\]]$|\w$(?<!\breturn)", name[: opening(name, len(name) - 1)].rstrip()
        )
    return bool(
        re.search(r"\bauto(?:\s+[\w:~]*|\s+[\w:]+<.*>[\w:]*)\s*$", name) or "operator" in name
    )


def _ends_before(code: str, word: str, start: int) -> bool:
    """In `void ::a::f()`, `API ::a::B` and `#define x ::a::B`, the word is no qualifier."""
    is_spaced = not code.startswith("::", start + len(word))
    is_macro = word.isupper() or token_before(code, start)[0] == "define"
    return is_spaced and (is_macro or word in ("void", "int", "bool", "auto"))


def qualified_at(code: str, offset: int) -> Path:
    match = _QUALIFIED.match(code, offset)
    return name_parts(match[1]) if match else ()


def may_declare(text: str, offset: int, name: str, types_only: bool) -> bool:
    """A quick test on raw text, to spare lexing a file that only mentions a name."""
    line = text[max(text.rfind("\n", 0, offset) + 1, offset - WINDOW) : offset].lstrip()
    if line.startswith(("* ", "#include")) or _REMARK.match(line):
        return False
    if not types_only and _DECLARATOR_END.match(text, offset + len(name)):
        return True
    keywords = r"namespace|class|struct|union|enum|using|typedef|typename|define"
    if text.startswith("::", offset + len(name)):
        keywords = "namespace"  # nothing else is declared by a qualifier
    return bool(re.search(keywords, line or statement_before(text, offset)[-80:]))


def declaration_at(outline: Outline, written: Written) -> Declaration | None:
    """What the name declares here, if anything."""
    code, scope = outline.code, outline.at(written.last)
    before = statement_before(code, written.start)
    previous = token_before(code, written.start)[0]
    after = skip_space(code, written.end)
    following = code[after : after + 1] if not code.startswith("::", after) else "::"
    if re.search(r"\busing\s+namespace\s*$", before):
        return None
    if previous == "namespace":
        if following == "=":
            return Declaration(ALIAS, scope, qualified_at(code, after + 1))
        return Declaration(NAMESPACE, scope, inner=written.parts[:-1])
    if following == "::":
        return None
    if len(written.parts) > 1:
        is_import = following in ";," and re.search(
            r"\busing\s+(?:typename\s+|[\w:\s]+,\s*)*$", before
        )
        return Declaration(IMPORT, scope, written.parts) if is_import else None
    if previous == "using":
        return Declaration(ALIAS, scope, qualified_at(code, after + 1))
    return _type_declared(outline, written, before, previous, following)


def _type_declared(
    outline: Outline, written: Written, before: str, previous: str, following: str
) -> Declaration | None:
    """`before` is the statement so far, and `previous` and `following` are the nearest tokens."""
    code, scope = outline.code, outline.at(written.last)
    if previous in ("class", "typename") and following in ",>=" and "template" in before:
        return _parameter(outline, written)
    if re.search(r"\b(?:class|struct|union|enum)\s+(?:\[\[.*\]\]\s*|[A-Z_]{3,}\s+)*$", before):
        if following in "{:" or code.startswith("final", skip_space(code, written.end)):
            return Declaration(CLASS, scope)
        if following == ";" and "friend" not in before and not re.search(r"template\s+\w", before):
            return Declaration(FORWARD, scope)
        return None
    if following == ";" and (typedef := re.search(r"\btypedef\b", before)):
        return Declaration(ALIAS, scope, qualified_at(before, typedef.end()))
    return _value_declared(outline, written, before, previous, following)


def _value_declared(
    outline: Outline, written: Written, before: str, previous: str, following: str
) -> Declaration | None:
    code, scope = outline.code, outline.at(written.last)
    after = skip_space(code, written.end)
    is_nested = before.count("(") > before.count(")")
    if previous in "{," and scope.head.kind == ENUM:
        return Declaration(VALUE, scope.parent if scope.head.is_inline and scope.parent else scope)
    if previous == "*" and _POINTER_PARAMETER.search(before) and is_nested:
        is_in_head = scope.holds_declarations and "=" not in flatten(before)
        if is_in_head and re.match(r"\)\s*\(", code[after : after + 20]):
            return _parameter(outline, written)
    if _has_unusual_type(outline, written, before, previous):
        return Declaration(VALUE, scope)
    following = ";" if code.startswith("__attribute__", after) else following
    if not following or following not in ";=,(){[]:>":
        return None
    if template := re.search(r"\btemplate\s*<([^<>]*)$", before):
        return _parameter(outline, written) if _follows_a_type(template[1], previous) else None
    if re.search(r"\[(?:[^\[\]]*,)?[\s&]*$", before) and re.match(
        "=(?!=)", code[after : after + 2]
    ):
        return _parameter(outline, written)  # a lambda's capture
    is_in_expression = is_nested and (not scope.holds_declarations or "=" in flatten(before))
    if is_in_expression and re.search(r"\w[*&]$", before):
        return None  # as in `f(a*name)`
    if re.search(r"\bauto[\s&]*\[[\w\s,]*$", before) or (
        following not in "]>" and (_follows_a_type(before, previous) or _follows_a_name(before))
    ):
        return _parameter(outline, written) if is_nested else Declaration(VALUE, scope)
    return None


def _has_unusual_type(outline: Outline, written: Written, before: str, previous: str) -> bool:
    """As in `struct {} name;`, `decltype(x) name;` and `void (*name)(int)`."""
    code = outline.code
    after = code[written.end : written.end + WINDOW].lstrip()
    if previous == "*":
        is_outer = outline.at(written.last).holds_declarations
        return is_outer and bool(_POINTER_HEAD.fullmatch(before) and re.match(r"\)\s*[(\[]", after))
    if not after.startswith((";", "=", ",", "[")):
        return False
    if previous == "}":
        return outline.at(token_before(code, written.start)[1]).head.kind in (CLASS, ENUM)
    return previous == ")" and bool(_COMPUTED_TYPE.fullmatch(flatten(before)))


def _follows_a_name(before: str) -> bool:
    """As in `int a = 1, name`."""
    flat = flatten(before) if before.rstrip("*& \t\n").endswith(",") else ""
    return not re.search(_NO_DECLARATORS, flat) and bool(
        re.fullmatch(_EARLIER_DECLARATOR, flat, re.S)
    )


def _follows_a_type(before: str, previous: str) -> bool:
    if is_word_at(previous, 0):
        return previous not in _KEYWORDS
    # `T* name` and `T<U> name`, but not `x = a * name`.
    item = re.split(r"[(,]", re.sub(r"<[^<>]*(?:<[^<>]*>[^<>]*)*>", " ", before))[-1]
    is_type = re.fullmatch(r"\s*[A-Za-z_:][\w:\s]*[*&\s]*", item) and "return" not in item
    is_spaced_operator = re.search(r"(?<![>\s])\s+[*&>]+\s+$", before)
    return previous in ("*", "&", ">") and bool(is_type) and not is_spaced_operator


def _parameter(outline: Outline, written: Written) -> Declaration:
    """A parameter belongs to the body that follows, if there is one."""
    body = re.compile(r"[{;]").search(outline.code, written.end, written.end + 8 * WINDOW)
    if body and body[0] == "{":
        return Declaration(PARAMETER, outline.at(body.end()))
    return Declaration(PARAMETER, Scope(outline.code, outline.at(written.last), written.last))


def parameter_end(code: str, written: Written) -> int:
    """Where a parameter, or a variable in the head of a `for` or an `if`, goes out of reach."""
    position, before = written.end, statement_before(code, written.start)
    if before.count("(") > before.count(")"):
        position = closing(code, code.rfind("(", 0, written.start))
        position = max(position, written.end)
    end = re.compile("[{;]").search(code, position)
    return closing(code, end.start()) if end and end[0] == "{" else end.start() if end else position


class Statement(NamedTuple):
    """One declaration that stands directly in a namespace or a class."""

    start: int
    head_end: int  # of the `;`, or of the body's `{`
    end: int
    body: Scope | None


def statements_in(scope: Scope) -> Iterator[Statement]:
    code, start = scope.code, scope.start + 1
    position = start
    for child in (*scope.children, None):
        limit = child.start if child else scope.end
        while (semicolon := code.find(";", position, limit)) >= 0:
            if (start := skip_space(code, start)) < semicolon:
                yield Statement(start, semicolon, semicolon + 1, None)
            start = position = semicolon + 1
        if child:
            position = child.end + 1
            if child.head.kind in (NAMESPACE, LINKAGE, CLASS, ENUM, FUNCTION):
                yield Statement(skip_space(code, start), child.start, position, child)
                start = position


def namespace_names(outline: Outline) -> Iterator[tuple[Path, Statement]]:
    """The qualified names that a file declares at namespace level, but for forward declarations."""
    for scope in outline.declarative_scopes(with_classes=False):
        previous = None
        for statement in statements_in(scope):
            body, text = statement.body, scope.code[statement.start : statement.head_end]
            if previous and not scope.code[previous.end + 1 : statement.start].strip():
                names = _listed(text)  # as in `typedef struct {} name;`
            else:
                names = _declared_names(text, body)
            if body and body.head.kind == ENUM and body.head.is_inline:
                names += _listed(scope.code[body.start + 1 : body.end])
            yield from (((*scope.path, name), statement) for name in names)
            previous = body if body and body.head.kind in (CLASS, ENUM) else None


def member_names(outline: Outline) -> Iterator[tuple[Path, Statement]]:
    """The qualified names of enumerators, and of the members of classes that are not private."""
    for scope in outline.declarative_scopes():
        is_open = not _head_of(scope).startswith("class")
        for statement in statements_in(scope):
            body, text = statement.body, scope.code[statement.start : statement.head_end]
            if labels := list(_ACCESS.finditer(text)):
                is_open, text = labels[-1][1] != "private", text[labels[-1].end() :].lstrip()
            if scope.head.kind == CLASS and is_open and not text.startswith("friend"):
                yield from (((*scope.path, n), statement) for n in _declared_names(text, body))
            if body and body.head.kind == ENUM and is_open:
                owners = [body.head.name, ()] if body.head.is_inline else [body.head.name]
                for name in _listed(scope.code[body.start + 1 : body.end]):
                    yield from (((*scope.path, *owner, name), statement) for owner in owners)


def _head_of(scope: Scope) -> str:
    """A class's head from its keyword on."""
    is_class = scope.head.kind == CLASS
    return scope.code[scope.head_start + scope.head.name_start : scope.start] if is_class else ""


def _listed(text: str) -> list[str]:
    """The names in a list of enumerators, or of declarators without their type."""
    return re.findall(
        rf"(?:^|,)(?:[\s*&]|inline\s|const(?:expr)?\s)*({IDENTIFIER})\s*(?=[=,\[{{]|$)",
        flatten(text),
    )


def _declared_names(text: str, body: Scope | None) -> list[str]:
    if not body and (match := re.match(r"using\s+(?!namespace\b)([\w:\s]+)", text)):
        return [match[1].rpartition(":")[2].strip()]
    if pointer := re.match(
        r"[^(=<]*(?:<[^()]*>[^(=<>]*)?\(\s*(?:\w+\s*)?(?:::)?[*&]\s*(\w+)\s*\)\s*[(\[]", text
    ):
        return [pointer[1]]
    head = body.head if body else read_head(text)
    if head.kind == FUNCTION or (body and head.kind in (CLASS, ENUM)):
        is_macro_call = head.kind == FUNCTION and head.name[-1].isupper()
        is_special = re.match(r"template\s*<\s*>", text) or re.search(r"\boperator\b", text)
        is_plain = len(head.name) == 1 and not (is_macro_call or is_special)
        return list(head.name) if is_plain else []
    if body or (head.kind in (CLASS, ENUM) and "typedef" not in text):
        return []
    first, _, others = flatten(text).partition(",")
    words = re.findall(r"[\w:]+", first.partition("=")[0])
    is_plain = len(words) > 1 and words[-1].isidentifier() and "namespace" not in words
    return [words[-1], *_listed(others)] if is_plain else []
