"""Rewrites the legacy library where it is linked."""

import re

from codemods.analysis.cmake_project import DL_LIBS, CMakeProject
from codemods.analysis.nvtx.mentions import Mention, mentions_in
from codemods.analysis.nvtx.names import CMAKE_VARIABLE, Form, form_at, names_legacy
from codemods.analysis.nvtx.service import Need, Service
from codemods.analysis.nvtx.usage import Want
from codemods.build.conditions import Platform, platforms_of
from codemods.build.flags import role_of_flag
from codemods.build.flow import Flow
from codemods.build.model import Item, Role, Word, reference
from codemods.model.languages import CMAKE, MAKE
from codemods.model.regex import regex
from codemods.model.tree import Tree

from ._choice import Choices, if_found
from ._outcome import (
    EITHER,
    ONLY_DL,
    WHERE_PRESENT,
    Outcome,
    Problem,
    Rewrite,
    Stays,
    needs_library,
)

_DL_SPELLINGS = ("-ldl", "dl", reference("CMAKE_DL_LIBS"))
_LOOKS_FOR_IT = "this fails from CUDA 12.9 on; accept the library nvtx3interop here as well"
_IF_EXISTS = "$<TARGET_NAME_IF_EXISTS:"
_PATH = regex(r"""(?:-l:|[^=,"']*)libnvToolsExt[^,"']*""")


class Libraries:
    def __init__(self, tree: Tree, choices: Choices) -> None:
        self._tree = tree
        self.choices = choices
        self.need = tree.shared(Service).need

    def replace(self, mention: Mention, items: list[Item]) -> Outcome:
        need = self.need(mention.word)
        if mention.form in (Form.PIECE, Form.PACKAGE):
            remedy = "write dl in its place, or nothing for Windows"
            return Problem(f"CUDA 12.9 removed the library that this names; {remedy}")
        if mention.form is Form.WINDOWS:
            return self._for_windows(mention, need)
        if mention.form is Form.TARGET:
            return self._target(mention, items, need)
        if any(item.role is Role.COMPONENT or item.text.startswith("CUDA::") for item in items):
            return self.component(mention, items)
        if Want.LIBRARY in need.wants:
            return self.either(mention, items)
        if Want.LEGACY_WHERE_PRESENT in need.wants:
            return self._where_present(mention, items) or self.either(mention, items)
        return self._only_dl(mention, items, need)

    def _for_windows(self, mention: Mention, need: Need) -> Outcome:
        if Want.LIBRARY in need.wants:
            return Problem(needs_library(need.library_user), blocks=False)
        if Want.LEGACY_WHERE_PRESENT in need.wants:
            message = (
                "the code may fall back to the legacy NVTX, but CUDA 12.9 removed it; link it only "
                "where it exists, or drop the fallback with --select nvtx3-only"
            )
            return Problem(message, blocks=False)
        return self.remove(mention.word)

    def remove(self, word: Word) -> Rewrite:
        """A `set` goes whole where only its own conditional gives the variable a value."""
        statement = word.statement
        is_alone = not any(w is not word and w.variable for w in statement.words)
        if word.command == "set" and is_alone and statement.overwrites:
            blocks = [condition.block for condition in statement.conditions[:1]]
            flow = self._tree.shared(Flow)
            others = [
                s for r in flow.readers(word) for s in flow.setters(r, word.variable) if s != word
            ]
            if all(any(c.block in blocks for c in each.statement.conditions) for each in others):
                return Rewrite(ONLY_DL, deleted=[statement])
            return Rewrite(ONLY_DL, {word: ['""' if word.source.text[word.end] != '"' else ""]})
        return Rewrite(ONLY_DL, {word: []})

    def target_name(self, word: Word) -> str:
        has_target = self._tree.shared(CMakeProject).has_nvtx3_target(word.source)
        return "nvtx3" if has_target else "toolkit"

    def component(self, mention: Mention, items: list[Item]) -> Outcome:
        """A bare name that becomes `CUDA::name`, or that `find_package` is asked for."""
        need = self.need(mention.word)
        is_linked = any(item.role is Role.LIBRARY for item in items)
        if is_linked and Want.LIBRARY in need.wants:
            return Problem(needs_library(need.library_user))
        if is_linked and Want.LEGACY_WHERE_PRESENT in need.wants:
            return Problem(
                f"take this out of the list, and link {_IF_EXISTS}CUDA::nvToolsExt> "
                f"CUDA::toolkit {DL_LIBS}"
            )
        if mention.word.source.language != CMAKE:
            return self.remove(mention.word)
        return Rewrite(ONLY_DL, {mention.word: [mention.spelled(self.target_name(mention.word))]})

    def _target(self, mention: Mention, items: list[Item], need: Need) -> Outcome:
        word, name = mention.word, self.target_name(mention.word)
        texts = [f"CUDA::{name}"]
        is_single = any(i.role is not Role.LIBRARY for i in items) or "ALIAS" in _written(word)
        if name == "toolkit" and not is_single and need.wants_dl:
            texts += self.dl_beside(word, items, DL_LIBS)
        texts = [text for text in texts if is_single or text not in _written(word)]
        if word.source.text.endswith(_IF_EXISTS, 0, word.start):
            return self._optional_target(word, need, texts)
        if need.wants.isdisjoint((Want.LIBRARY, Want.LEGACY_WHERE_PRESENT)):
            return Rewrite(ONLY_DL, {word: texts})
        if is_single or word.source.language != CMAKE:
            return Problem(needs_library(need.library_user or "the code"))
        if Want.LIBRARY in need.wants:
            variable, edit = self.choices.path(mention)
            return Rewrite(EITHER, {word: [f"${{{variable}}}", *texts]}, [edit])
        return Rewrite(WHERE_PRESENT, {word: [f"{_IF_EXISTS}{word.written}>", *texts]})

    def _optional_target(self, word: Word, need: Need, texts: list[str]) -> Outcome:
        """The project may build without CUDA, so the new target is as optional as the old."""
        if Want.LIBRARY in need.wants:
            return Problem(needs_library(need.library_user))
        if Want.DL not in need.wants and "nvtx3-only" not in self._tree.options.families:
            return Stays("it is linked only where it exists")
        whole = word._replace(start=word.start - len(_IF_EXISTS), end=word.end + 1)
        texts = [text for text in texts if all(text != w.written for w in word.statement.words)]
        return Rewrite(ONLY_DL, {whole: [f"{_IF_EXISTS}{t}>" if "::" in t else t for t in texts]})

    def dl_beside(self, word: Word, items: list[Item], spelling: str) -> list[str]:
        """Nothing where the platform has no `dl`, or the list links it already."""
        return [spelling] if _has_platform_dl(items) and not _has_dl(word) else []

    def _only_dl(self, mention: Mention, items: list[Item], need: Need) -> Outcome:
        word, is_cmake = mention.word, mention.word.source.language == CMAKE
        is_listed = is_cmake and all(i.text == word.text and not i.is_in_line for i in items)
        is_direct = is_listed and (mention.form is not Form.FLAG or word.role is Role.LIBRARY)
        if mention.form is Form.VARIABLE and not is_listed:
            return self.either(mention, items)
        if mention.form is Form.NAME and any(
            i.text not in (word.text, "-l" + word.text) for i in items
        ):
            return self._out_of_list(mention, items)
        if gated := _with_inline_gate(word):
            claims = [
                each.place
                for w in word.statement.words
                if gated.start <= w.start < gated.end
                for each in mentions_in(w)
            ]
            return Rewrite(ONLY_DL, {gated: self.dl_beside(gated, items, "-ldl")}, claims=claims)
        spelling = DL_LIBS if is_direct else _as_dl(mention)
        is_needed = (word.is_positional and not is_cmake) or _leaves_gap(word, items)
        if is_needed or spelling not in (DL_LIBS, "-ldl", "dl"):
            return Rewrite(ONLY_DL, {word: [spelling]})
        # Code that took NVTX3 already had what it needs, so its link simply goes.
        can_go = word.source.language in (CMAKE, MAKE) and not word.statement.overwrites
        texts = self.dl_beside(word, items, spelling) if need.wants_dl or not can_go else []
        return Rewrite(ONLY_DL, {word: texts}) if texts else self.remove(word)

    def _out_of_list(self, mention: Mention, items: list[Item]) -> Outcome:
        """A name that a loop makes into a path. The toolkit's folder holds no `dl`."""
        word = mention.word
        has_others = any(
            w is not word and w.variable == word.variable for w in word.statement.words
        )
        return (
            Rewrite(ONLY_DL, {word: []})
            if word.variable and has_others
            else self.either(mention, items)
        )

    def either(self, mention: Mention, items: list[Item]) -> Outcome:
        """The word stays, with the name of whichever library the toolkit has."""
        word, need = mention.word, self.need(mention.word)
        rewrite = self.choices.substitute(mention)
        if not rewrite:
            return Problem(needs_library(need.library_user) if need.library_user else _LOOKS_FOR_IT)
        if need.library_user:
            rewrite = rewrite._replace(message=f"{EITHER}, since {need.library_user} needs one")
        is_whole_flag = word.written == "-lnvToolsExt" and not word.is_positional
        is_listed = word.source.language == CMAKE and not any(
            i.is_in_line or i.text != word.text for i in items
        )
        is_linked = all(item.role is Role.LIBRARY for item in items)
        if word in rewrite.words and is_linked and need.wants_dl and (is_whole_flag or is_listed):
            dl = self.dl_beside(word, items, "-ldl" if is_whole_flag else DL_LIBS)
            return rewrite._replace(words={word: [*rewrite.words[word], *dl]})
        return rewrite

    def _where_present(self, mention: Mention, items: list[Item]) -> Rewrite | None:
        word = mention.word
        if word.source.language == CMAKE:
            if any(item.is_in_line or item.text != word.text for item in items):
                return None
            dl = self.dl_beside(word, items, DL_LIBS)
            if mention.form is Form.VARIABLE:
                return Rewrite(WHERE_PRESENT, {word: [if_found(CMAKE_VARIABLE), *dl]})
            variable, edit = self.choices.legacy_path(mention)
            return Rewrite(WHERE_PRESENT, {word: [if_found(variable), *dl]}, [edit])
        # An empty argument in quotes would be taken for a file.
        is_quoted = re.fullmatch(r'[^=]"', word.source.text[word.start - 2 : word.start])
        is_bare = word.written == "-lnvToolsExt" and not word.is_positional and not is_quoted
        if not (found := is_bare and self.choices.legacy_flag(mention)):
            return None
        return Rewrite(
            WHERE_PRESENT, {word: [found[0], *self.dl_beside(word, items, "-ldl")]}, [found[1]]
        )


def _has_platform_dl(items: list[Item]) -> bool:
    platforms = {platform for item in items for platform in platforms_of(item.conditions)}
    return not platforms.isdisjoint((Platform.LINUX, Platform.MACOS))


def _leaves_gap(word: Word, items: list[Item]) -> bool:
    """Whether a reader needs the word's variable to hold something, as `-l$(NAME)` does."""
    if any(w is not word and w.variable == word.variable for w in word.statement.words):
        return False
    return _has_platform_dl(items) and any(
        item.text != word.text or item.role in (Role.TESTED, Role.MATCHED)
        for item in items
        if item.route[1:]
    )


def _with_inline_gate(word: Word) -> Word | None:
    """The expansion around the word, if it only gives the word where the library exists."""
    outer = (w for w in word.statement.words if w.text == reference(word.variable))
    is_gated = any(names_legacy(condition.test) for condition in word.conditions)
    has_others = any(w is not word and w.variable == word.variable for w in word.statement.words)
    return next(outer, None) if is_gated and word.variable[:1] == "@" and not has_others else None


def _written(word: Word) -> list[str]:
    """The words that stand beside this one, under the same conditions."""
    return [w.written for w in word.statement.words if w.conditions == word.conditions]


def _as_dl(mention: Mention) -> str:
    if mention.form is Form.FILE:
        return _PATH.sub("-ldl", mention.word.written.replace('"/', "/").lstrip('"'), count=1)
    return mention.spelled("dl")


def _has_dl(word: Word) -> bool:
    """Whether `dl` is linked whenever this word is, and late enough to serve for it."""
    key = (word.variable, word.target, word.command, word.conditions)
    same = [
        w for w in word.statement.words if (w.variable, w.target, w.command, w.conditions) == key
    ]
    later = [w for w in same if w.start > word.start]
    if any(w.text in _DL_SPELLINGS or _becomes_dl(w) for w in later):
        return True
    # With --as-needed, a library serves only the objects before it.
    for earlier in reversed([w for w in same if w.start < word.start]):
        if earlier.text in _DL_SPELLINGS:
            return True
        if (
            word.source.language != CMAKE
            and (role_of_flag(earlier.text) or Role.SOURCE) is Role.SOURCE
            and word.is_in_line
        ):
            break
    return False


def _becomes_dl(word: Word) -> bool:
    offset = word.text.find("nvToolsExt")
    return offset >= 0 and form_at(word.text, offset) in (Form.FLAG, Form.FILE, Form.NAME)
