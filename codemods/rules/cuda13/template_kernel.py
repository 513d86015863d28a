"""Report a template kernel that is instantiated in one unit and used in another.

CUDA 13 keeps the host's entry to such a kernel inside its own unit, so the link fails with an
undefined reference. A build with relocatable device code is not affected.

Example, with `--select cuda13`:

    main.cu:3:25: cuda13-template-kernel: scale is a template kernel of another unit, which CUDA
      13 does not link; give nvcc -static-global-template-stub=false from 12.8 on, or launch it
      from its own unit
      | void run(float* data) { scale<<<1, 1>>>(data); }
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.architectures import build_text_of
from codemods.analysis.cuda13.uses import Uses
from codemods.build.files import BuildFiles
from codemods.model.change import Finding
from codemods.model.languages import CPP, is_unit
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import closing, code_of, statement_before

_INSTANTIATION = regex(
    r"(extern\s+)?\btemplate\s+(?:__global__\s+void|void\s+__global__)\s+(?:\w+::)*(\w+)"
)
_UNAFFECTED = regex(
    r"global-template-stub|-rdc[= ]true|device-code[= ]true|\s-dc\s|SEPARABLE_COMPILATION\s+(?!OFF)"
)
_BODY = regex(r"\s*\{")


class _Kernels:
    """What one file does with each of the kernels."""

    def __init__(self, source: Source, names: set[str]) -> None:
        code = source.derive(code_of)
        found = _INSTANTIATION.findall(code)
        self.extern = {name for is_extern, name in found if is_extern}
        self.instantiated = {name for is_extern, name in found if not is_extern}
        self.declared, self.defined = set[str](), set[str]()
        self.first_uses: dict[str, int] = {}
        for word in (each for each in re.finditer(r"\w+", code) if each[0] in names):
            if "__global__" not in statement_before(code, word.start()):
                self.first_uses.setdefault(word[0], word.start())
                continue
            self.declared.add(word[0])
            opening = code.find("(", word.end())
            if opening > 0 and _BODY.match(code, closing(code, opening) + 1):
                self.defined.add(word[0])


def check(tree: Tree) -> Iterator[Finding]:
    makers = (s for s in tree.find(["__global__"], [CPP]) if _INSTANTIATION.search(s.text))
    names = {name for s in makers for _, name in _INSTANTIATION.findall(s.derive(code_of))}
    files = {source: _Kernels(source, names) for source in tree.find(names, [CPP])}
    # One option mends them all, so the first stands for the rest.
    if first := next(_foreign_uses(tree, files), None):
        source, offset, name = first
        yield source.finding(
            offset,
            f"{name} is a template kernel of another unit, which CUDA 13 does not link; give nvcc "
            "-static-global-template-stub=false from 12.8 on, or launch it from its own unit",
        )


def _foreign_uses(tree: Tree, files: dict[Source, _Kernels]) -> Iterator[tuple[Source, int, str]]:
    uses = tree.shared(Uses)
    graph, by_bit = uses.graph, {uses.graph.bit(source): own for source, own in files.items()}
    relevant = sum(by_bit)
    for source, own in files.items():
        is_shared = own.first_uses and not is_unit(source.path)
        paths = graph.users([source.path]) if is_shared else [source.path]
        for unit in filter(None, map(tree.read, sorted(filter(is_unit, paths)))):
            reached = graph.members(graph.reach(unit) & relevant)
            foreign = _made_elsewhere([by_bit[graph.bit(each)] for each in reached])
            for name in sorted(foreign.intersection(own.first_uses)):
                offset = own.first_uses[name]
                if uses.guards.is_exposed(source, offset) and not _is_unaffected(tree, unit):
                    yield source, offset, name


def _made_elsewhere(unit: list[_Kernels]) -> set[str]:
    """The kernels that a unit's files declare, and that it does not instantiate itself."""
    without_body = set[str]().union(*(file.declared for file in unit))
    without_body.difference_update(*(file.defined for file in unit))
    extern = set[str]().union(*(file.extern for file in unit))
    return without_body | extern.difference(*(file.instantiated for file in unit))


def _is_unaffected(tree: Tree, unit: Source) -> bool:
    builds = tree.shared(BuildFiles)
    chosen = (each for each in builds.all if each.derive(_has_option))
    return any(unit.path.startswith(tuple(builds.folders(each))) for each in chosen)


def _has_option(build: Source) -> bool:
    return bool(_UNAFFECTED.search(build.text) and _UNAFFECTED.search(build_text_of(build)))
