"""Finds uses of the parts of NVTX that version 3 removed or changed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.names import is_part_of_nvtx
from codemods.analysis.nvtx.usage import Usage
from codemods.model.languages import CPP
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import code_of

_CHANGED = {
    r"nvtxInitializationAttributes\w*|NVTX_INITIALIZATION_\w+": (
        "is gone in NVTX3; call nvtxInitialize(NULL), or nothing"
    ),
    r"nvtxInitialize(?=\s*\()": "returns nothing in NVTX3; do not use its result",
    r"nvtxGetExportTable": "is not public in NVTX3; a tool gets it from InitializeInjectionNvtx2",
    r"NVTOOLSEXT_H_\b(?<!\wNVTOOLSEXT_H_)": "is not defined by NVTX3; test NVTX_VERSION",
    r"NVTX_VERSION\s*(?:[=!]=\s*2|<\s*3|<=\s*2)\b": "changes its value with NVTX3; test for >= 2",
}
_ATTRIBUTES = "nvtxInitializationAttributes_t"
_NEEDLES = ["nvtxInitializ", "NVTX_INITIALIZ", "nvtxGetExport", "NVTOOLSEXT_H_", "NVTX_VERSION"]


class Incompatibility(NamedTuple):
    source: Source
    offset: int
    message: str
    origins: set[str]  # the files whose migration it would break


def incompatibilities(tree: Tree) -> list[Incompatibility]:
    return [
        Incompatibility(source, *use, origins)
        for source in suspects(tree)
        for use in _uses(source)
        if (origins := origins_of(tree, source))
    ]


def suspects(tree: Tree) -> list[Source]:
    found = tree.find(_NEEDLES, [CPP]) if tree.shared(Usage).origins else []
    return [source for source in found if not is_part_of_nvtx(source)]


def origins_of(tree: Tree, source: Source) -> set[str]:
    origins, units = tree.shared(Usage).origins, tree.shared(LikelyGraph).units_of(source.path)
    return {path for unit in units for path in origins.get(unit, ())}


def replacements(source: Source) -> list[tuple[int, int, str]]:
    """The spans that name the attributes of nvtxInitialize needlessly, and their new text.

    Attributes that hold only their own version and size ask for the same as a null pointer.
    """
    code = source.derive(code_of)
    found = [(*m.span(), "void") for m in re.finditer(rf"{_ATTRIBUTES}(?=\s*\*\s*\))", code)]
    for local in re.finditer(
        rf"(?m)^[ \t]*{_ATTRIBUTES}\s+(\w+)(?:\s*=?\s*\{{0?\}})?;\s*?\n", code
    ):
        name = local[1]
        fields = rf"(?:\s*{name}\.(?:version|size)\s*=[^;]*;)*\s*\n"
        call = rf"[ \t]*nvtxInitialize\(\s*(&{name})\s*\);"
        rest = re.compile(f"({fields}){call}").match(code, local.end() - 1)
        if rest and len(re.findall(rf"\b{name}\b", code)) == 1 + rest[0].count(name):
            found += [(local.start(), rest.end(1), ""), (*rest.span(2), "0")]
    return sorted(found)


def _uses(source: Source) -> Iterator[tuple[int, str]]:
    code = source.derive(code_of)
    for start, end, _ in reversed(source.derive(replacements)):
        code = code[:start] + " " * (end - start) + code[end:]
    for pattern, remedy in _CHANGED.items():
        for match in re.finditer(pattern, code):
            before = code[max(0, match.start() - 200) : match.start()]
            before = re.sub(r"(?m)^[ \t]*#.*\n", "", before)
            is_statement = re.search(r"(?:[;{})]|\belse|\bvoid|NVTX_API)\s*$", before)
            if (
                not (match[0] == "nvtxInitialize" and is_statement)
                and f"define {match[0]}" not in code
            ):
                yield match.start(), f"{match[0]} {remedy}"
                break
