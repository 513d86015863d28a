"""Rewrites the places where a build looks for the legacy library, or tests for it."""

import re

from codemods.analysis.nvtx.mentions import Mention
from codemods.analysis.nvtx.names import LEGACY, LIBRARY, Form, as_interop, names_legacy
from codemods.analysis.nvtx.usage import Want
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Item, Role
from codemods.model import languages
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import closing
from codemods.syntax.shell import code_of

from ._cmake_lookups import find_library, preset
from ._libraries import Libraries
from ._outcome import EITHER, ONLY_DL, WHERE_PRESENT, Outcome, Problem, Rewrite, Stays
from ._probes import meson_probe
from ._purpose import NO_PLACE_FOR_FLAG, is_shipped

_PROBLEMS = {
    Role.PACKAGE: "CUDA 12.9 removed this package; look for nvtx3/nvToolsExt.h, and link dl",
    Role.UNKNOWN: (
        "CUDA 12.9 removed the library that this names; if it is linked, write dl, or nothing for "
        "Windows; if it is loaded or looked for, try nvtx3interop too"
    ),
}
_NEAR_BYTES = 1000
_PART_OF_NAME = regex(r"(?i)nvt(?!oolsext|x)|(?<!nv)toolsext")
_COPIED = "CUDA 12.9 removed the file that this copies, and NVTX3 needs none; remove the copy"
_MATCHED = "this looks for the legacy library, and fails from CUDA 12.9 on; accept nvtx3interop too"


class Lookups:
    def __init__(self, tree: Tree, libraries: Libraries) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._libraries = libraries

    def migrate(self, mention: Mention, items: list[Item]) -> Outcome:
        word, roles = mention.word, {item.role for item in items}
        if mention.form is Form.TARGET:
            return self._target(mention, items)
        if mention.form is Form.NAME and any(_is_component(item) for item in items):
            return self._component(mention, items)
        if word.source.path.endswith("Presets.json") and (outcome := preset(self._tree, mention)):
            return outcome
        if problem := self._problem(mention, items):
            return problem
        if Role.SEARCHED in roles:
            return self._search(mention, items)
        if word.role is Role.MATCHED:
            return self._comparison(mention)
        if _is_only_linked(mention, items):
            return self._libraries.replace(mention, items)
        return self._either_call(mention) or self._libraries.either(mention, items)

    def _problem(self, mention: Mention, items: list[Item]) -> Problem | None:
        roles = {item.role for item in items}
        if Role.COPIED in roles and roles <= {Role.COPIED, Role.TESTED}:
            return Problem(_COPIED, blocks=False)
        if any(_matches_part(text, item) for item in items for text in _compared_with(item)):
            return Problem("a test looks for a part of this name, and must accept nvtx3interop too")
        if Role.PACKAGE in roles:
            return Problem(_PROBLEMS[Role.PACKAGE])
        is_lost = (
            roles & {Role.UNKNOWN, Role.ARGUMENT, Role.DEFINITION} and mention.form is Form.NAME
        )
        is_odd = mention.form in (Form.PIECE, Form.PACKAGE, Form.CACHE)
        is_windows = mention.form is Form.WINDOWS and Role.SEARCHED not in roles
        if is_lost or is_odd or (is_windows and not _is_only_linked(mention, items)):
            return Problem(_PROBLEMS[Role.UNKNOWN])
        return None

    def _target(self, mention: Mention, items: list[Item]) -> Outcome:
        word = mention.word
        if any(map(_needs_file, items)):
            return Problem("CUDA 12.9 removed this target, and NVTX3 has no file; remove this use")
        if any(item.role is Role.LIBRARY for item in items):
            return self._libraries.replace(mention, items)
        return Rewrite(ONLY_DL, {word: [mention.spelled(self._libraries.target_name(word))]})

    def _component(self, mention: Mention, items: list[Item]) -> Outcome:
        if all(_is_component(item) and item.role is not Role.COPIED for item in items):
            return self._libraries.component(mention, items)
        return self._out_of_loop(mention, items)

    def _search(self, mention: Mention, items: list[Item]) -> Outcome:
        word = mention.word
        if any(each.command in ("foreach", "for") for item in items for each in item.route):
            # A package may ship the library for code from elsewhere, so its name has to stay.
            found = (use for item in items for use in self._flow.uses_of_result(item))
            stays = any(map(is_shipped, found))
            return (self._libraries.either if stays else self._out_of_loop)(mention, items)
        if word.source.language == languages.MESON:
            return self._in_meson(mention, items)
        if word.source.language == languages.CMAKE and items[0].word.command != "file":
            return find_library(self._tree, self._libraries, mention, items)
        if all(item.role is Role.SEARCHED and item.text == word.text for item in items):
            return Rewrite(EITHER, {word: [word.written, as_interop(word.written)]})
        return self._libraries.either(mention, items)

    def _out_of_loop(self, mention: Mention, items: list[Item]) -> Outcome:
        """One of the names that a loop looks for, each in turn."""
        word = mention.word
        wants = self._libraries.need(word).wants
        has_others = any(
            w is not word and w.variable == word.variable for w in word.statement.words
        )
        if has_others and wants <= {Want.DL, Want.NOTHING}:
            return Rewrite(ONLY_DL, {word: []})
        if any(map(_is_component, items)):
            return Problem("CUDA 12.9 removed this library; take it out of the list, and link dl")
        return self._libraries.either(mention, items)

    def _in_meson(self, mention: Mention, items: list[Item]) -> Outcome:
        word, source = mention.word, mention.word.source
        code, wants = source.derive(code_of), self._libraries.need(word).wants
        opening = code.rfind("(", 0, word.start)
        close = closing(code, opening)
        found = [use for item in items for use in self._flow.uses_of_result(item)]
        is_tested = code.startswith(".found", close + 1)
        is_tested |= any(option in code[opening:close] for option in ("disabler", "has_headers"))
        is_tested |= any(use.role in (Role.TESTED, Role.PROBED) for use in found)
        if mention.form is Form.WINDOWS and (is_tested or Want.LIBRARY in wants):
            return Problem(_MATCHED, blocks=False)
        if is_tested or Want.LIBRARY in wants or word.role is not Role.SEARCHED:
            return self._libraries.either(mention, items)
        dl = "('dl', required: false)"
        if "find_library('dl'" in code and re.search(r"required\s*:\s*false", code[opening:close]):
            return Stays("it is linked only where it exists")
        if Want.LEGACY_WHERE_PRESENT not in wants:
            return Rewrite(ONLY_DL, edits=[source.edit(opening, close + 1, dl)])
        if not (probe := meson_probe(self._flow, mention)):
            return self._libraries.either(mention, items)
        head = probe[: probe.index("find_library")] + "find_library"
        edit = source.edit(opening - len(head), close + 1, f"[{probe}, {head}{dl}]")
        return Rewrite(WHERE_PRESENT, edits=[edit])

    def _comparison(self, mention: Mention) -> Outcome:
        """A test of the build's own list goes on matching if both use the same variable."""
        others = [
            w for w in mention.word.statement.words if w.role is Role.MATCHED and w != mention.word
        ]
        if any(names_legacy(value) for word in others for value in self._flow.values(word)):
            return self._libraries.either(mention, [])
        is_search = re.search("grep|findstr", mention.word.command)
        return Problem(_MATCHED) if is_search else Stays("it is compared with text from elsewhere")

    def _either_call(self, mention: Mention) -> Rewrite | None:
        """Ruby's `have_library` both tests for the library and links it."""
        source, start = mention.word.source, mention.word.statement.start
        pattern = (
            rf"""(?:have|find)_library(?:\([^()]*\)|[ \t]+["']{LIBRARY}["'](?:,\s*["']\w+["'])*)"""
        )
        call = re.compile(pattern).search(source.text, start, mention.word.statement.end)
        if not call or not call.start() < mention.offset < call.end():
            return None
        written = re.sub(r"^(\w+)[ \t]+(.*)", r"\1(\2)", call[0])
        return Rewrite(
            EITHER, edits=[source.edit(*call.span(), f"({written} || {as_interop(written)})")]
        )


def _needs_file(item: Item) -> bool:
    """NVTX3's target has no file, and is not the project's to alter."""
    word = item.word
    written = word.source.text[word.statement.start : word.statement.end]
    if item.route[1:]:
        return item.role is Role.COPIED
    is_for_headers = item.role is Role.QUERIED and "INCLUDE_DIRECTORIES" in written
    return item.role not in (Role.LIBRARY, Role.TESTED, Role.UNKNOWN) and not is_for_headers


def _is_component(item: Item) -> bool:
    return item.role is Role.COMPONENT or f"CUDA::{LIBRARY}" in item.text


def _is_only_linked(mention: Mention, items: list[Item]) -> bool:
    """Whether no other use would notice that `dl` has taken the library's place."""
    others = [i for i in items if i.role is not Role.LIBRARY and not _is_unrelated_probe(i)]
    is_flag = mention.form in (Form.FLAG, Form.WINDOWS)
    if not mention.word.variable or mention.form is Form.FILE or (others == items and not is_flag):
        return False
    indifferent = (
        Role.TESTED,
        Role.MATCHED,
        *[Role.UNKNOWN, Role.ARGUMENT, Role.QUERIED, Role.FILTERED, *NO_PLACE_FOR_FLAG] * is_flag,
    )
    is_compared = any(LEGACY.search(text) for item in others for text in _compared_with(item))
    return not is_compared and all(item.role in indifferent for item in others)


def _is_unrelated_probe(item: Item) -> bool:
    """A variable of all the libraries also reaches the trials for other packages."""
    first, last = item.route[0], item.word
    is_near = first.source is last.source and abs(last.start - first.start) < _NEAR_BYTES
    return item.role is Role.PROBED and not is_near


def _compared_with(item: Item) -> list[str]:
    """The shell's `test` and `[[` both compare words and test files."""
    words = item.word.statement.words
    compares = any(word.text in ("=", "==", "!=", "=~") for word in words)
    if item.role is not Role.MATCHED and not (item.role is Role.TESTED and compares):
        return []
    others = (word for word in words if word not in item.route and word.role is item.role)
    return [REFERENCE.sub("", word.text) for word in others]


def _matches_part(pattern: str, item: Item) -> bool:
    """Whether the pattern fits the item only thanks to a part of the library's name."""
    pieces = [piece for piece in re.split(r"\.?[%*]|[$^]", pattern) if piece]
    without = item.text.replace(LIBRARY, "dl")
    fits = all(piece in item.text for piece in pieces)
    needs_name = any(piece[1:] and piece not in without for piece in pieces)
    return bool(_PART_OF_NAME.search(pattern)) or (fits and needs_name and LIBRARY not in pattern)
