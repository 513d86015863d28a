"""Finds the statements that may name a variable, without reading their words."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codemods.build.model import CLOSE, OPEN, Statement
from codemods.build.readers import statement_at
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE
from codemods.model.regex import regex
from codemods.model.source import Source

_IN_NAME = regex(r"\w")


class Needle(NamedTuple):
    """Many variables share one, as all the arguments of a function share its name."""

    text: str
    is_whole: bool = False
    is_function: bool = False  # CMake ignores the letter case of a function's name.
    skips_reads: bool = False


def needles_for(variable: str, sets_it: bool) -> list[Needle]:
    name, mark, _ = variable.partition("#")
    text = max(re.split(f"[{OPEN}{CLOSE}]", name), key=len)
    own = [Needle(text, text == name, bool(mark), sets_it and text == variable)] if text else []
    return [*own, Needle("function"), Needle("macro")] if name.startswith("ARG") else own


def statements_naming(files: Iterable[Source], needle: Needle) -> list[Statement]:
    """A file that cannot be understood is passed over."""
    found: list[Statement | None] = []
    for source in files:
        is_lowered = needle.is_function and source.language == CMAKE
        text = source.derive(_lowered) if is_lowered else source.text
        if needle.text in text:
            with contextlib.suppress(Unreadable):
                found += [statement_at(source, offset) for offset in _offsets(text, needle)]
    return list(filter(None, dict.fromkeys(found)))


def _lowered(source: Source) -> str:
    return source.text.lower()


def _offsets(text: str, needle: Needle) -> Iterator[int]:
    end = 0
    while (at := text.find(needle.text, end)) >= 0:
        end = at + len(needle.text)
        is_part = needle.is_whole and _IN_NAME.search(text[at - 1 : at] + text[end : end + 1])
        if not is_part and not (needle.skips_reads and text.endswith(("$", "${", "$("), 0, at)):
            yield at
