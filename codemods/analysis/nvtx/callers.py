"""Finds the code that reaches NVTX's functions by their symbols, and not through its header."""

import re
from collections.abc import Iterator
from functools import cached_property

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.analysis.nvtx.names import API_FUNCTION, is_part_of_nvtx
from codemods.analysis.toolkit import is_v3, legacy_name
from codemods.model import languages
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.graph import Node
from codemods.syntax.cpp.heads import LINKAGE
from codemods.syntax.cpp.includes import includes_of
from codemods.syntax.cpp.lexer import (
    closing,
    code_of,
    is_word_at,
    skip_space,
    statement_before,
    statements_of,
    token_before,
)
from codemods.syntax.cpp.macros import definitions_in

# A macro may paste the rest of the name on.
_SYMBOL = regex(rf"{API_FUNCTION}|nvtx(?:Range|Mark|Domain)?(?=\s*##)")
_QUOTED_API = regex(rf"""["']{API_FUNCTION}["']""")
_NO_TYPES = ("return", "else", "do", "case", "throw", "co_return", "define", "sizeof")
# Unless the project writes that module itself, it is NVHPC's, which binds to the library.
_FORTRAN_USE = r"(?im)^[ \t]*(?:!@\w+[ \t]+)?use[ \t:]+nvtx\b(?!::|;)"
_FORTRAN_MODULE = r"(?im)^[ \t]*module[ \t]+nvtx\b"


class Callers:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._graph = tree.shared(LikelyGraph)
        found = tree.find(["nvtx"])
        self._files = [s for s in found if _SYMBOL.search(s.text) and not is_part_of_nvtx(s)]
        self._cpp = [source for source in self._files if source.language == languages.CPP]
        # The files that declare one of the functions themselves, and those that define one.
        self.declaring: set[str] = set()
        self.defining: set[str] = set()
        self.looking_up = {s.path for s in self._cpp if _looks_up_function(s.text)}
        for source in self._cpp:
            try:
                self._read_declarations(source)
            except Unreadable:
                self.declaring.add(source.path)
        stand_ins = set(filter(self._is_stand_in, self.declaring | self.defining))
        self.declaring -= stand_ins
        self.defining -= stand_ins

    def _is_stand_in(self, path: str) -> bool:
        """Whether it is a header that is only ever included in place of NVTX's own."""
        header = self._tree.read(path)
        sites = self._graph.include_sites(header) if header and languages.is_header(path) else []
        return bool(sites) and all(_replaces_header(source, each.start) for source, each in sites)

    def _read_declarations(self, source: Source) -> None:
        code = source.derive(statements_of)
        if "RTLD_NEXT" in code or "__wrap_nvtx" in code:
            self.defining.add(source.path)
        if "weak nvtx" in source.derive(code_of):  # A pragma asks for the symbol.
            self.declaring.add(source.path)
        for name in _functions_in(code):
            opening = skip_space(code, name.end())
            is_declared = code.startswith("(", opening) and _follows_type(code, name.start())
            if not is_declared or _replaces_header(source, name.start()):
                continue
            after = code[closing(code, opening) + 1 :][:200]
            if not re.match(r"[\w\s]*\{", after):
                self.declaring.add(source.path)
            elif not re.search(r"\b(?:static|inline)\b", statement_before(code, name.start())):
                scopes = self._graph.outline(source).at(name.start()).chain()[:-1]
                if all(scope.head.kind == LINKAGE for scope in scopes):
                    self.defining.add(source.path)

    def calls_nvtx(self, unit: str) -> bool:
        return any(file in self._files for file in self._graph.files_of(unit))

    @cached_property
    def without_header(self) -> set[str]:
        """The units that use a function for which no header of NVTX's is to be seen."""
        units: set[str] = set()
        for source in self._cpp:
            if (
                not self._has_header(source)
                and _uses_function(source)
                and not self._is_stand_in(source.path)
            ):
                readable = filter(None, map(self._tree.read, self._graph.units_of(source.path)))
                units.update(unit.path for unit in readable if not self._has_header(unit))
        return units

    def _has_header(self, source: Source) -> bool:
        return any(self._graph.passing(self._graph.reach(source), Callers, _is_header))

    @cached_property
    def by_symbol(self) -> set[str]:
        """The units and files, in any language, that surely leave a function for the linker."""
        paths = self.declaring | self.looking_up | set(self._other_languages())
        for source in self._tree.find(["NVTX_NO_IMPL"], [languages.CPP]):
            if definitions_in(source, "NVTX_NO_IMPL") and not is_part_of_nvtx(source):
                paths.add(source.path)
        is_cpp = (languages.language_of(path) == languages.CPP for path in paths)
        units = (
            self._graph.units_of(p) if cpp else [p] for p, cpp in zip(paths, is_cpp, strict=True)
        )
        return {unit for each in units for unit in each}

    def _other_languages(self) -> Iterator[str]:
        fortran = self._tree.find(["nvtx"], [languages.FORTRAN])
        has_module = any(re.search(_FORTRAN_MODULE, source.text) for source in fortran)
        # NVHPC's module may be served by a library of its own, which is NVTX3 already.
        has_module = has_module or bool(fortran and self._tree.find(["nvhpcwrapnvtx", "lib=nvtx"]))
        for source in fortran:
            binds = _QUOTED_API.search(re.sub(r"!(?!\w+\$).*", "", source.text))
            if binds or (not has_module and re.search(_FORTRAN_USE, source.text)):
                yield source.path
        for source in self._files:
            if _calls_from_foreign_code(source) or _is_assembly(source) or _is_object(source):
                yield source.path


def _functions_in(text: str) -> Iterator[re.Match[str]]:
    """Longer names only end in a function's name, as CUPTI_CBID_NVTX_nvtxMarkA does."""
    return (name for name in _SYMBOL.finditer(text) if not is_word_at(text, name.start() - 1))


def _looks_up_function(text: str) -> bool:
    """Whether it names a function in a string, and does not say which library has it."""
    is_lookup = "dlsym" in text or ("asm" in text and re.search(r"asm_*\s*\(", text))
    return bool(is_lookup and _QUOTED_API.search(text)) and not re.search(
        r"libnvToolsExt|nvtx3interop|RTLD_NEXT", text
    )


def _calls_from_foreign_code(source: Source) -> bool:
    if source.language != languages.FOREIGN or re.search("extern from [\"']|#include", source.text):
        return False
    return any(_functions_in(source.text))


def _is_object(source: Source) -> bool:
    """Whether it is compiled code that may be linked, and is not NVTX's library itself."""
    return bool(
        source.text.startswith(("!<arch>", "\x7fELF"))
        and re.search(r"\.(?:a|o|lib|so[.\d]*)$", source.path)
        and not re.search(r"(?i)nvtoolsext|nvtx3interop", source.path)
    )


def _is_assembly(source: Source) -> bool:
    return source.path.lower().endswith((".s", ".asm", ".ll", ".ld", ".def"))


def _replaces_header(source: Source, offset: int) -> bool:
    """Whether the offset is in a branch whose alternative includes NVTX's header."""
    excludes = source.derive(conditionals_of).excludes
    return any(_is_header(i.path) and excludes(offset, i.start) for i in includes_of(source))


def _follows_type(code: str, offset: int) -> bool:
    token, start = token_before(code, offset)
    if token == "*":
        token = token_before(code, start)[0]
        return token.isidentifier() and not re.search("[=(]", statement_before(code, start))
    is_attributed = token == ")" and "attribute" in statement_before(code, offset)
    return is_attributed or (
        token.isidentifier() and token not in _NO_TYPES and not _is_apart(code, start, offset)
    )


def _is_apart(code: str, start: int, end: int) -> bool:
    """A macro without a semicolon on the line above is no return type."""
    return (
        "\n" in code[start:end]
        and code[start:end].strip().isupper()
        and "NVTX_API" not in code[start:end]
    )


def _uses_function(source: Source) -> bool:
    names = {name[0] for name in _functions_in(source.derive(code_of))}
    return any(not definitions_in(source, name) for name in names)


def _is_header(node: Node) -> bool:
    if isinstance(node, str):
        return bool(legacy_name(node)) or is_v3(node)
    if "nvToolsExt" in node.text and re.search(r'define\s+\w+\s+[<"]\S*nvToolsExt', node.text):
        return True
    return is_part_of_nvtx(node)
