"""Stop linking libnvToolsExt, and stop looking for it alone.

NVTX3 is header-only and needs just `dl`, so the link goes together with the includes that it
serves. Where Fortran, a prototype, a prebuilt archive or library mode still needs a library, the
build gets whichever the toolkit has. Lookups, feature tests and loaders accept `nvtx3interop` too,
so they succeed on every toolkit and still fail where there is none. [NVTX3](nvtx3.md) lists each
form.

Example:

    CMakeLists.txt:
     cmake_minimum_required(VERSION 3.25)
    -target_link_libraries(app PRIVATE CUDA::cudart CUDA::nvToolsExt)
    +target_link_libraries(app PRIVATE CUDA::cudart CUDA::nvtx3)
    Makefile:
    -LIBS = -lcudart -lnvToolsExt
    +LIBS = -lcudart -ldl
"""

from collections.abc import Iterator

from codemods.analysis.nvtx.embedded import embedded_includes
from codemods.analysis.nvtx.gates import Gates, accepts_interop, blind_test
from codemods.analysis.nvtx.mentions import TAKES_INTEROP, Mention, Mentions
from codemods.analysis.nvtx.names import Form
from codemods.analysis.nvtx.own_copies import OwnCopies
from codemods.analysis.nvtx.service import Service
from codemods.analysis.nvtx.usage import Want
from codemods.build.flow import Flow
from codemods.build.model import Item, Role
from codemods.model.change import Finding, Result
from codemods.model.languages import AUTOCONF, CPP
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded

from ._changes import results_of
from ._choice import Choices
from ._derived import DerivedNames
from ._libraries import Libraries
from ._outcome import LOAD_REMEDY, Outcome, Problem, Rewrite, Stays, needs_library
from ._purpose import harmless_purpose, is_shipped, may_be_loaded
lazy from ._autoconf import in_autoconf
lazy from ._cpp import loaders, pragmas
lazy from ._headers import header_lookup
lazy from ._lookups import Lookups
lazy from ._python import in_python

_BLIND = (
    "CUDA 12.9 removed this header, and the test for NVTX3 at line {} does not search the folder "
    "that this one does; give that test, and the compiler, the same -I option"
)
_NO_LINKS = (Form.OWN, Form.FOLDER, Form.BUNDLED)


def check(tree: Tree) -> Iterator[Result]:
    tree = tree.with_submodules
    mentions, rule = tree.shared(Mentions), _Rule(tree)
    found = [each for file in mentions.build_files for each in guarded(rule.in_file)(file)]
    unreadable = [each for each in found if isinstance(each, Finding)]
    outcomes = [each for each in found if not isinstance(each, Finding)]
    yield from results_of(tree, outcomes, unreadable)
    for source in mentions.files:
        if source.language == CPP and not tree.submodule_of(source.path):
            yield from guarded(rule.in_cpp)(source)


class _Rule:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._gates = tree.shared(Gates)
        self._derived = DerivedNames(tree)
        self._libraries = Libraries(tree, Choices(tree))

    def in_cpp(self, source: Source) -> Iterator[Result]:
        if '"' in source.text and any(
            sign in source.text for sign in (".so", ".dll", "comment", "Load")
        ):
            yield from pragmas(self._tree, source)
            yield from loaders(self._tree, source)

    def in_file(self, source: Source) -> Iterator[tuple[Mention, Outcome]]:
        includes = set(embedded_includes(source))
        for mention in Mentions.in_build_file(source):
            if mention.form not in _NO_LINKS and mention.offset not in includes:
                yield mention, self._decide(mention)

    def _decide(self, mention: Mention) -> Outcome:
        word, items = mention.word, self._flow.uses(mention.word)
        purposes = [harmless_purpose(mention, item) for item in items]
        active = [item for item, purpose in zip(items, purposes, strict=True) if not purpose]
        if not active:
            return Stays(next(filter(None, purposes), "nothing reads it"))
        # A word that is linked may have to go on naming a file, since that is shipped too.
        active += [item for item in items if is_shipped(item) and item not in active]
        if reason := self._tree.shared(OwnCopies).explains(mention):
            return Stays(reason)
        if mention.form is not Form.HEADER and accepts_interop(word, self._flow):
            return Stays(TAKES_INTEROP)
        if mention.form is Form.HEADER and (test := blind_test(word)):
            line = test.source.place(test.head[0]).line
            return Problem(_BLIND.format(line), blocks=False)
        if self._gates.stays(word):
            return Stays("a test that only decides whether to fall back to the legacy library")
        if all(map(self._gates.guard_of, active)):
            return self._guarded(mention, active)
        outcome = self._migrate(mention, active)
        obstacle = isinstance(outcome, Rewrite) and self._derived.obstacle_to(mention, outcome)
        return obstacle or outcome

    def _guarded(self, mention: Mention, items: list[Item]) -> Outcome:
        need = self._tree.shared(Service).need(mention.word)
        if Want.LIBRARY in need.wants and any(item.role is Role.LIBRARY for item in items):
            return Problem(needs_library(need.library_user))
        return Stays("a fallback that CUDA 12.9 and later do not take")

    def _migrate(self, mention: Mention, items: list[Item]) -> Outcome:
        source, roles = mention.word.source, {item.role for item in items}
        is_generated = "Generated by GNU Autoconf" in source.text[:1024]
        is_autoconf = source.language == AUTOCONF or is_generated
        if is_autoconf and (outcome := in_autoconf(self._tree, mention, self._libraries)):
            return outcome
        is_python_string = source.language == CPP
        if is_python_string and (outcome := in_python(self._tree, mention, items)):
            return outcome
        if may_be_loaded(mention):
            return Problem(LOAD_REMEDY, blocks=False)
        if mention.form is Form.HEADER:
            return header_lookup(self._tree, mention, items)
        if roles <= {Role.LIBRARY, Role.COMPONENT}:
            return self._libraries.replace(mention, items)
        return Lookups(self._tree, self._libraries).migrate(mention, items)
