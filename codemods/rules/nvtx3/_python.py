"""Rewrites the legacy library in Python and Bazel, where an expression can make the choice."""

import re

from codemods.analysis.nvtx.mentions import Mention
from codemods.analysis.nvtx.names import API_FUNCTION, NAMES_INTEROP, Form, as_interop, names_legacy
from codemods.analysis.nvtx.service import Service
from codemods.analysis.nvtx.usage import Want
from codemods.build.conditions import Platform, platforms_of
from codemods.build.model import Item, Role, Word
from codemods.build.python import PythonStatement
from codemods.model.languages import STARLARK
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree

from ._choice import REPLACED
from ._outcome import (
    EITHER,
    ONLY_DL,
    WHERE_PRESENT,
    Outcome,
    Problem,
    Rewrite,
    Stays,
    needs_library,
)
from ._python_loaders import LOADS, loader

_CHOICE = f"""from ctypes.util import find_library

{REPLACED}
if find_library("nvtx3interop") and not find_library("nvToolsExt"):
    NVTX_LIBRARY = "nvtx3interop"
else:
    NVTX_LIBRARY = "nvToolsExt"
""".rstrip()
_LOOSE_PATH = (
    "CUDA 12.9 removed the file that this path leads to; where the path is used, link dl in its "
    "place, or libnvtx3interop.so if a library is needed"
)
_ASKED_FOR = (
    "CUDA 12.9 removed this library, and the script asks whether a list has it; link dl in its "
    "place, and test for something else"
)
_ASKS_FOR_NAME = regex(r"""["']nvToolsExt["']\s+(?:not\s+)?in\b""")
# The toolkit's folder holds no `dl`, so a name that becomes a file there is taken out instead.
_MAKES_FILE_NAME = regex(r"""(?<![\w.])lib(?:\{[^{}]*\}|%s|["']\s*\+[^\n]*["'])\.(?:so|a)\b""")
_LINKED = (Form.NAME, Form.FLAG, Form.FILE)
_KNOWS_WINDOWS = regex(Platform.WINDOWS.value + "|is_win", re.I)


def in_python(tree: Tree, mention: Mention, items: list[Item]) -> Outcome | None:
    """None for a word that is no different here than in any list."""
    word, statement = mention.word, mention.word.statement
    assert isinstance(statement, PythonStatement)
    host = statement.fragment.host
    if mention.form is Form.HEADER:
        is_shipped = host.language == STARLARK and word.role is Role.SOURCE
        return _bazel_header(statement, mention) if is_shipped else None
    if NAMES_INTEROP.search(host.text):
        return Stays("the file takes nvtx3interop where the legacy library is missing")
    is_loaded = re.search(LOADS, host.text) and re.search(API_FUNCTION, host.text)
    if mention.form is Form.FILE and not is_loaded and _is_end_of_loose_path(statement, word):
        return Problem(_LOOSE_PATH, blocks=False)
    if host.language == STARLARK:
        return _bazel_file(statement, mention) if word.role in (Role.SOURCE, Role.TESTED) else None
    if word.role is Role.SEARCHED or (is_loaded and mention.form is not Form.FLAG):
        return loader(statement, mention)
    if word.role is Role.TESTED and _only_decides_link(statement):
        return Stays("a test that only decides whether to fall back to the legacy library")
    is_lost = all(item.role in (Role.UNKNOWN, Role.ARGUMENT) for item in items)
    if is_lost and mention.form is Form.FLAG:
        return _by_variable(statement, mention, "")
    if any(item.role is not Role.LIBRARY for item in items) or mention.form not in _LINKED:
        return None
    return _link(tree, statement, mention)


def _is_end_of_loose_path(statement: PythonStatement, word: Word) -> bool:
    """Whether an expression puts a folder before the word, and is no whole item of a list."""
    host, part = statement.fragment.host, statement.fragment.literal.parts[0]
    before = host.text[max(0, part.start - 200) : part.start]
    is_joined = re.search(r"""(?:[+/]|(?:join|Path)\([^\[\]\n]*,)\s*\w?["']\Z""", before)
    is_own_flag = word.start > 0 or word.role in (Role.TESTED, Role.SEARCHED)
    is_linked_item = statement.is_listed and (host.language, word.role) != (STARLARK, Role.SOURCE)
    return bool(is_joined) and not is_own_flag and not is_linked_item


def _only_decides_link(statement: PythonStatement) -> bool:
    host, part = statement.fragment.host, statement.fragment.literal.parts[0]
    end = host.line_end(host.next_line(host.next_line(part.end)))
    around = host.text[host.line_start(part.start) : part.start] + host.text[part.end : end]
    return names_legacy(around) and not re.search(r"-D|define|macro", around)


def _link(tree: Tree, statement: PythonStatement, mention: Mention) -> Outcome | None:
    word, host = mention.word, statement.fragment.host
    need, is_whole = tree.shared(Service).need(word), word.written == statement.fragment.text
    dl = statement.quoted("dl" if mention.form is Form.NAME else "-ldl")
    element = statement.fragment.literal.element
    has_dl = element and re.search(r"""["'](?:-l)?dl["']""", element.siblings)
    # Unless it goes straight to an argument such as `libraries=`, the script may do more with it.
    is_loose = mention.form is Form.NAME and not statement.fragment.literal.call
    if is_loose and _ASKS_FOR_NAME.search(host.text):
        return Problem(_ASKED_FOR)
    if need.wants.isdisjoint((Want.LIBRARY, Want.LEGACY_WHERE_PRESENT)):
        if is_whole and (has_dl or (is_loose and _MAKES_FILE_NAME.search(host.text))):
            return Rewrite(ONLY_DL, {word: []})
        is_for_all = Platform.WINDOWS in platforms_of(
            statement.conditions
        ) and Platform.LINUX in platforms_of(statement.conditions)
        if not (is_whole and element and is_for_all and _KNOWS_WINDOWS.search(host.text)):
            return None
        edit = statement.replace_element(f"*([] if {_is_windows(statement)} else [{dl}])")
        return Rewrite(ONLY_DL, edits=[edit])
    exists = _exists(statement) if is_whole and mention.form is not Form.FILE else None
    more = f", {dl}" * bool(
        is_whole and element and element.is_literal and need.wants_dl and not has_dl
    )
    if not exists:
        return _by_variable(statement, mention, more) or Problem(
            needs_library(need.library_user or "the code")
        )
    legacy = statement.quoted(word.written)
    if Want.LIBRARY not in need.wants and element:
        edit = statement.replace_element(f"*([{legacy}] if {exists} else []){more}")
        return Rewrite(WHERE_PRESENT, edits=[edit])
    choice = f"({legacy} if {exists} else {as_interop(legacy)})"
    return Rewrite(EITHER, edits=[statement.replace_literal(choice + more)])


def _by_variable(statement: PythonStatement, mention: Mention, more: str) -> Rewrite | None:
    """The literal is split around a variable that holds the library's name."""
    host, (part, *others) = statement.fragment.host, statement.fragment.literal.parts
    if others or len(part.quote) > 1 or "b" in part.prefix or mention.form is Form.FILE:
        return None
    before, _, after = host.text[part.start : part.end].partition("nvToolsExt")
    pieces = [part.prefix + statement.quoted(text) if text else "" for text in (before, after)]
    code = " + ".join(filter(None, [pieces[0], "NVTX_LIBRARY", pieces[1]]))
    is_operand = re.match(r"\s*[%.*\[]", host.text[part.end + 1 : part.end + 9])
    edit = statement.replace_literal((f"({code})" if is_operand else code) + more)
    return Rewrite(EITHER, edits=[statement.insert_above(_CHOICE), edit])


def _exists(statement: PythonStatement) -> str | None:
    """A test for the library in the folders that the same call gives the linker."""
    pattern = r"library_dirs\s*=\s*(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]|[\w.]+(?=\s*[,)]))"
    given = re.search(pattern, statement.fragment.literal.call)
    os = _module(statement.fragment.host, "os")
    return given and f'any({os}.path.exists(f"{{d}}/libnvToolsExt.so") for d in {given[1]})'


def _is_windows(statement: PythonStatement) -> str:
    host = statement.fragment.host
    if _module(host, "sys") == "sys":
        return f"sys.platform == {statement.quoted('win32')}"
    return f"{_module(host, 'os')}.name == {statement.quoted('nt')}"


def _module(source: Source, name: str) -> str:
    lines = re.findall(r"(?m)^(?:lazy +)?import ([\w., ]+)", source.text)
    names = (each.strip() for line in lines for each in line.split(","))
    is_imported = any(each.partition(".")[0] == name for each in names if " " not in each)
    return name if is_imported else f'__import__("{name}")'


def _glob(statement: PythonStatement) -> str:
    return "native.glob" if statement.fragment.path.endswith(".bzl") else "glob"


def _bazel_file(statement: PythonStatement, mention: Mention) -> Outcome:
    """The rule keeps its name, so all that depend on it get whichever library there is."""
    literal = statement.fragment.literal
    legacy = statement.quoted(statement.fragment.text)
    interop = as_interop(legacy).replace("libnvtx3interop.lib", "nvtx3interop.lib")
    if mention.word.role is Role.SOURCE:
        choice = f"({_glob(statement)}([{interop}], allow_empty = True) or [{legacy}])[0]"
        return Rewrite(EITHER, edits=[statement.replace_literal(choice)])
    return (
        _added_to_glob(statement, interop)
        if literal.element
        else Problem(needs_library("this rule"))
    )


def _added_to_glob(statement: PythonStatement, pattern: str) -> Rewrite:
    """Bazel refuses a pattern that matches nothing, unless it is told to allow that."""
    host, element = statement.fragment.host, statement.fragment.literal.element
    assert element
    is_alone = not host.text[host.line_start(element.start) : element.start].strip()
    joiner = f",\n{host.indent_at(element.start)}" if is_alone else ", "
    edits = [host.insert(element.end, joiner + pattern)]
    close = re.compile(r"\]\s*,?\s*\)").search(host.text, element.end)
    if close and "allow_empty" not in host.text[element.end : close.end()]:
        edits.append(host.insert(close.start() + 1, ", allow_empty = True"))
    return Rewrite(EITHER, edits=edits)


def _bazel_header(statement: PythonStatement, mention: Mention) -> Outcome:
    """NVTX3's header needs the others in its folder, so a rule must list them all."""
    if "nvtx3" in statement.fragment.host.text:
        return Stays("the rule lists NVTX3's headers too")
    folder = mention.word.written[: mention.offset - mention.word.start]
    return Problem(f'CUDA 12.9 removed this header; list glob(["{folder}nvtx3/**"]) in its place')
