"""The dotted Python names that a file has in its strings and comments."""

import re
from collections.abc import Collection, Iterator

from codemods.analysis.moves.python_names import any_word
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import Dotted, dotted
from codemods.syntax.python_outline import code_of, is_prose
from codemods.syntax.python_references import Reference

# The calls that import what a string names.
_IMPORTERS = r"\b(?:import_module|__import__|importorskip|find_spec|patch|setattr)\(\s*|\bmodules\["
_LAZY_MODULES = regex(r"(?m)^__lazy_modules__\b[^=\n]*=[^\n\[({]*[\[({]([^\])}]*)")


def paths_in_strings(
    source: Source, packages: Collection[str]
) -> Iterator[tuple[int, int, Dotted]]:
    path, code = rf"""["']({any_word(packages)}(?:\.\w+)*)["']""", source.derive(code_of)
    imported = re.finditer(f"(?:{_IMPORTERS}){path}", source.text)
    lists = _LAZY_MODULES.finditer(code)
    listed = (*re.compile(path).finditer(source.text, *each.span(1)) for each in lists)
    for found in (*imported, *listed):
        if code[found.start()] != " ":
            yield *found.span(1), dotted(found[1])


def mentions_in_prose(source: Source, roots: Collection[str]) -> Iterator[Reference]:
    code = source.derive(code_of)
    for found in re.finditer(rf"(?<![\w./-]){any_word(roots)}(?:\.\w+)*(?![/-])", source.text):
        if code[found.start()] == " " and is_prose(source, found.start()):
            starts = (found.start() + part.start() for part in re.finditer(r"\w+", found[0]))
            yield Reference(dotted(found[0]), tuple(starts))
