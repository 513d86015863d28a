"""Makes Python code that loads the legacy library fall back to its successor."""

import re

from codemods.analysis.nvtx.mentions import Mention
from codemods.analysis.nvtx.names import LEGACY, Form, as_interop
from codemods.build.python import PythonStatement
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.literals import PLACEHOLDER

from ._outcome import EITHER, LOAD_REMEDY, Outcome, Problem, Rewrite

LOADS = r"\b(?:CDLL|WinDLL|LoadLibrary|dlopen|find_library)\b"
_HELPER = '''def _nvtx_library(legacy, interop):
    """CUDA 12.9 replaced the legacy NVTX library with nvtx3interop."""
    import ctypes

    try:
        ctypes.CDLL(legacy)
    except OSError:
        return interop
    return legacy'''
_SIMPLE_LOAD = regex(
    r"(?:[\w.]+(?:: ?[\w.]+)? *= *|return +)?[\w.]*(?:CDLL|WinDLL|LoadLibrary|dlopen)\(.*\)[\w.]*"
)


def loader(statement: PythonStatement, mention: Mention) -> Outcome:
    host, literal = statement.fragment.host, statement.fragment.literal
    part, legacy = literal.parts[0], statement.quoted(statement.fragment.text)
    start, end = host.line_start(part.start), host.line_end(part.end)
    search = re.compile(rf"[\w.]*find_library\({re.escape(legacy)}\)").search(host.text, start, end)
    if search:
        both = f"{search[0]} or {as_interop(search[0])}"
        is_alone = re.search(
            r"(?:[=(]|return)\s*$", host.text[start : search.start()]
        ) and re.match(r"\s*(?:[),#]|$)", host.text[search.end() : end])
        return Rewrite(EITHER, edits=[host.edit(*search.span(), both if is_alone else f"({both})")])
    if edit := _with_fallback(host, start):
        return Rewrite(EITHER, edits=[edit])
    if literal.element and _is_tried_in_turn(statement):
        is_alone_on_line = not host.text[start : literal.element.start].strip()
        joiner = f",\n{host.indent_at(start)}" if is_alone_on_line else ", "
        element = host.text[literal.element.start : literal.element.end]
        return Rewrite(
            EITHER, edits=[host.insert(literal.element.end, joiner + as_interop(element))]
        )
    return _by_helper(statement, mention) or Problem(LOAD_REMEDY, blocks=False)


def _with_fallback(host: Source, start: int) -> Edit | None:
    """A statement of one line that loads the library is tried again with the other name."""
    indent, end = host.indent_at(start), host.line_end(start)
    line = host.text[start + len(indent) : end]
    code = line.partition("  #")[0].rstrip()
    is_continued = re.search(r"[\\(\[,]\s*\Z", host.text[max(0, start - 200) : start])
    if not _SIMPLE_LOAD.fullmatch(code) or code.count("(") != code.count(")") or is_continued:
        return None
    step = "\t" if "\t" in indent else "    "
    lines = [
        "try:",
        step + line,
        "except OSError:  # CUDA 12.9 replaced the library.",
        step + as_interop(code),
    ]
    return host.edit(start + len(indent), end, f"\n{indent}".join(lines))


def _is_tried_in_turn(statement: PythonStatement) -> bool:
    """Whether the list holds only names of this library, and one that is missing is passed over."""
    host, element = statement.fragment.host, statement.fragment.literal.element
    names = re.findall(
        r"""["']([^"']*\.(?:so|dll|dylib)[^"']*|\w+)["']""", element.siblings if element else ""
    )
    is_tolerant = re.search(r"except\b|exists\(|find_library\(|search_on_path", host.text)
    return bool(is_tolerant) and all(map(LEGACY.search, names))


def _by_helper(statement: PythonStatement, mention: Mention) -> Rewrite | None:
    """A function picks the name that loads. That needs the literal to be all of the name."""
    host, literal = statement.fragment.host, statement.fragment.literal
    line = host.text[host.line_start(literal.parts[0].start) : host.line_end(literal.parts[-1].end)]
    names = "|".join(each for each in literal.receivers if each.isidentifier()) or "(?!)"
    is_joined = re.search(r"""join\(|[+/%] *\w?["']|["'] *[+%]""", line) or re.search(
        rf"(?:join\(.*|[+/] *|\{{)\b(?:{names})\b", host.text
    )
    is_whole = (
        mention.word.written == statement.fragment.text
        and PLACEHOLDER not in statement.fragment.text
    )
    if is_joined or not is_whole or mention.form is Form.NAME or "CDLL" not in host.text.upper():
        return None
    legacy = statement.quoted(statement.fragment.text)
    edit = statement.replace_literal(f"_nvtx_library({legacy}, {as_interop(legacy)})")
    return Rewrite(EITHER, edits=[statement.insert_above(_HELPER), edit])
