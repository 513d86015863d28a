"""Rewrites the legacy header where a build looks for it, or forces it on its units."""

import re

from codemods.analysis.nvtx.gates import Gates
from codemods.analysis.nvtx.includes import Includes, Kind
from codemods.analysis.nvtx.mentions import Mention, mentions_in
from codemods.analysis.nvtx.search_paths import finds_v3_header, v3_folders
from codemods.analysis.nvtx.usage import Usage
from codemods.analysis.toolkit import v3_twin
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Item, Role, Word
from codemods.model.languages import CMAKE
from codemods.model.tree import Tree

from ._outcome import Outcome, Problem, Rewrite, Stays
from ._probes import toolkit_folders

_MOVED = "CUDA 12.9 removed this header; its twin is under nvtx3/"
_FOLDER_OF_FILE = (
    "CUDA 12.9 removed this header, and its twin lies one folder deeper; get the include folder "
    "with find_path for nvtx3/nvToolsExt.h"
)
_EITHER_FOLDER = (
    "CUDA 12.9 removed this header, and the folder in front of it may or may not end in nvtx3; "
    "make each lookup of that folder search nvtx3/"
)
_IN_V3_FOLDER = "the build looks for it in NVTX3's folder"
_FITTING = (
    *(Role.SEARCHED, Role.PROBED, Role.TESTED),
    *(Role.FORCED_INCLUDE, Role.DEFINITION, Role.SOURCE),
)


def header_lookup(tree: Tree, mention: Mention, items: list[Item]) -> Outcome:
    word, usage = mention.word, tree.shared(Usage)
    name = re.compile(r"[\w.]+").match(word.source.text, mention.offset)
    twin = name and v3_twin(name[0])
    lookups = _lookups_of_folder(tree, word) or [mention]
    if all(reasons := [_has_v3_already(tree, each) for each in lookups]):
        return Stays(reasons[0] or "")
    if _IN_V3_FOLDER in reasons:
        return Problem(_EITHER_FOLDER)
    fits = _mirrors_includes(tree, word) or all(item.role in _FITTING for item in items)
    if not name or not twin or not fits:
        return Problem("CUDA 12.9 removed this header; use its twin under nvtx3/, if it has one")
    if _gives_folder(tree, items):
        return Problem(_FOLDER_OF_FILE)
    new = word.written.replace(name[0], twin)
    if mention in usage.forced and word.source.path in usage.library_mode:
        if word.command == "target_precompile_headers":
            reason = usage.library_mode[word.source.path]
            return Problem(f"{reason}; define NVTX_NO_IMPL, and precompile nvtx3/{name[0]}")
        return Rewrite(_MOVED, {word._replace(is_positional=False): [new, "-DNVTX_NO_IMPL"]})
    if usage.probes and word.source.language == CMAKE and word.command.startswith("find_"):
        keyword = "" if any(w.text == "NAMES" for w in word.statement.words) else "NAMES "
        is_short = keyword and any(w.role is Role.QUERIED for w in word.statement.words[2:3])
        if not is_short and word.source.text[word.end] != '"':
            return Rewrite(_MOVED, edits=[word.source.insert(word.start, f"{keyword}{new} ")])
    # The new name holds `nvtx3/`, so a folder that ended in it must lose that part.
    written = [each.written for each in word.statement.words]
    folders = v3_folders(word) if word.role is Role.SEARCHED else ()
    parents = {w: re.sub(r"/?nvtx3/?$", "", w.written) or "." for w in folders}
    words = {folder: [new] * (new not in written) for folder, new in parents.items()}
    return Rewrite(_MOVED, words | toolkit_folders(word), [word.source.edit(*name.span(), twin)])


def _mirrors_includes(tree: Tree, word: Word) -> bool:
    """Whether a script lists the header as the sources spell it, and all of those change."""
    kinds = {each.kind for found in tree.shared(Usage).includes.values() for each in found}
    return bool(re.fullmatch(r"<[\w.]+>", word.source.text)) and kinds == {Kind.PLAIN}


def _gives_folder(tree: Tree, items: list[Item]) -> bool:
    """Whether the build takes the found header's path apart, which would now give `nvtx3/`."""
    lookups = (i for i in items if i.role is Role.SEARCHED and i.word.command != "find_path")
    uses = (use for item in lookups for use in tree.shared(Flow).uses_of_result(item))
    return any(use.role is Role.QUERIED for use in uses)


def _lookups_of_folder(tree: Tree, word: Word) -> list[Mention]:
    """The searches for the header whose result is the folder in front of this path."""
    folder = re.fullmatch(rf"{REFERENCE.pattern}/[\w.]+", word.text)
    setters = tree.shared(Flow).setters(word, folder[1]) if folder else ()
    return [m for each in setters if each.role is Role.SEARCHED for m in mentions_in(each)]


def _has_v3_already(tree: Tree, mention: Mention) -> str | None:
    word = mention.word
    others = [
        each for each in word.statement.words if each != word and each.role is not Role.PRINTED
    ]
    if any("nvtx3/nvToolsExt" in each.text for each in others):
        return "the build looks for NVTX3's header too"
    is_relied_on = tree.shared(Includes).paths_with(Kind.V3_BY_PATH)
    if any(map(finds_v3_header, [word, *_earlier_lookups(tree, word)])) and (
        is_relied_on or not tree.shared(Usage).origins
    ):
        return _IN_V3_FOLDER
    return "a fallback that CUDA 12.9 and later do not take" if _is_guarded(tree, word) else None


def _earlier_lookups(tree: Tree, word: Word) -> list[Word]:
    """CMake searches no more for a variable that one of these has filled."""
    if word.role is not Role.SEARCHED or not word.command.startswith("find_"):
        return []
    setters = tree.shared(Flow).setters(word, word.variable)
    is_reset = re.search(rf"(?i:unset)\s*\(\s*{re.escape(word.variable)}\s", word.source.text)
    if is_reset or any(each.role is not Role.SEARCHED for each in setters):
        return []
    return [each for each in setters if tree.shared(Gates).runs_before(each, word)]


def _is_guarded(tree: Tree, word: Word) -> bool:
    """A lookup may run and fail, if it is not required and only a fallback reads its result."""
    flow, guard_of = tree.shared(Flow), tree.shared(Gates).guard_of

    def is_idle(item: Item) -> bool:
        may_fail = all(each.text != "REQUIRED" for each in item.word.statement.words)
        results = flow.uses_of_result(item) if item.role is Role.SEARCHED and may_fail else []
        return bool(results) and all(map(guard_of, results))

    return all(guard_of(item) or is_idle(item) for item in flow.uses(word))
