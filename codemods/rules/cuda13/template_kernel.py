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
from codemods.syntax.cpp.lexer import closing, code_of, occurrences, statement_before

_INSTANTIATION = regex(
    r"(extern\s+)?\btemplate\s+(?:__global__\s+void|void\s+__global__)\s+(?:\w+::)*(\w+)"
)
_UNAFFECTED = regex(
    r"global-template-stub|-rdc[= ]true|device-code[= ]true|\s-dc\s|SEPARABLE_COMPILATION\s+(?!OFF)"
)
_BODY = regex(r"\s*\{")


def check(tree: Tree) -> Iterator[Finding]:
    files = [s for s in tree.find(["__global__"], [CPP]) if "template" in s.text]
    makers = (s for s in files if _INSTANTIATION.search(s.text))
    names = {name for s in makers for _, name in _INSTANTIATION.findall(s.derive(code_of))}
    users = tree.find(names, [CPP])
    uses = (use for name in sorted(names) for use in _foreign_uses(tree, name, users))
    # One option mends them all, so the first stands for the rest.
    if first := next(uses, None):
        source, offset, name = first
        yield source.finding(
            offset,
            f"{name} is a template kernel of another unit, which CUDA 13 does not link; give nvcc "
            "-static-global-template-stub=false from 12.8 on, or launch it from its own unit",
        )


def _foreign_uses(tree: Tree, name: str, users: list[Source]) -> Iterator[tuple[Source, int, str]]:
    uses = tree.shared(Uses)
    graph, naming = uses.graph, [source for source in users if name in source.text]
    definers = sum(graph.bit(source) for source in naming if _defines(source, name))
    externs = sum(graph.bit(source) for source in naming if _is_extern(source, name))
    for source in naming if definers else ():
        code = source.derive(code_of)
        offsets = (at for at in occurrences(code, name) if not _is_declaration(code, at))
        if (offset := next(offsets, None)) is None or not uses.guards.is_exposed(source, offset):
            continue
        paths = [source.path] if is_unit(source.path) else graph.users([source.path])
        for unit in filter(None, map(tree.read, sorted(filter(is_unit, paths)))):
            reach = graph.reach(unit)
            is_apart = not reach & definers or (reach & externs and not _makes(unit, name))
            if is_apart and _sees_kernel(uses, unit, name) and not _is_unaffected(tree, unit):
                yield source, offset, name


def _is_declaration(code: str, offset: int) -> bool:
    return "__global__" in statement_before(code, offset)


def _defines(source: Source, name: str) -> bool:
    code = source.derive(code_of)
    heads = (code.find("(", at) for at in occurrences(code, name) if _is_declaration(code, at))
    return any(_BODY.match(code, closing(code, opening) + 1) for opening in heads if opening > 0)


def _is_extern(source: Source, name: str) -> bool:
    return any(m[1] and m[2] == name for m in _INSTANTIATION.finditer(source.derive(code_of)))


def _makes(source: Source, name: str) -> bool:
    return any(not m[1] and m[2] == name for m in _INSTANTIATION.finditer(source.derive(code_of)))


def _sees_kernel(uses: Uses, unit: Source, name: str) -> bool:
    """Otherwise the word is some other function's name."""
    return uses.graph.reaches_text(unit, re.compile(rf"__global__[^;{{}}]*\b{name}\b"))


def _is_unaffected(tree: Tree, unit: Source) -> bool:
    builds = tree.shared(BuildFiles)
    chosen = (each for each in builds.all if each.derive(_has_option))
    return any(unit.path.startswith(tuple(builds.folders(each))) for each in chosen)


def _has_option(build: Source) -> bool:
    return bool(_UNAFFECTED.search(build.text) and _UNAFFECTED.search(build_text_of(build)))
