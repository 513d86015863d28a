"""A build may make other names out of the library's, which would change along with it."""

import re
from functools import cache, cached_property

from codemods.analysis.nvtx.mentions import Mention, Mentions
from codemods.analysis.nvtx.names import CMAKE_VARIABLE, LEGACY, LIBRARY, Form, form_at
from codemods.build.files import Build
from codemods.build.flow import Flow
from codemods.build.model import OPEN, Item, Role
from codemods.model.languages import CMAKE, CPP, TEXT
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.model.words import words_in

from ._outcome import ONLY_DL, Problem, Rewrite

_HEADER = regex(r"nvToolsExt\w*\.h\b")
_COMPLETES_NAME = r"(?:CUDA::|/lib)\$\{"
_LOOP = regex(r"(?i)\s*for(?:each)?\b")
_TESTED_MACRO = regex(r"#\s*(?:el)?if.*?\b(\w+_(?i:nvtoolsext)\w*)")
_NAMING = (Role.NAME, Role.TARGET, Role.DEFINITION)
_ALSO_HEADER = (
    "CUDA 12.9 removed both the library and the header that are named after this; give each a "
    "lookup of its own, for nvToolsExt or nvtx3interop, and for nvtx3/nvToolsExt.h"
)
_ALSO_NAMES = (
    "CUDA 12.9 removed what this names, and a variable, a target or a macro is named after it; "
    "define that one by hand, from a lookup of nvToolsExt or nvtx3interop, or of nvtx3/nvToolsExt.h"
)
_READER_UNSEEN = (
    "CUDA 12.9 removed this library, and what reads this list cannot be seen; write dl if it takes "
    "libraries, or toolkit if it takes the names of CUDA's targets"
)


class DerivedNames:
    def __init__(self, tree: Tree) -> None:
        self._flow = tree.shared(Flow)
        self._files = tree.shared(Mentions).files
        self._has_own_name = cache(_has_own_name)

    def obstacle_to(self, mention: Mention, rewrite: Rewrite) -> Problem | None:
        """Why the word cannot be given the new text, although its own use would allow that."""
        if mention.form not in (Form.NAME, Form.HEADER):
            return None
        word, items = mention.word, self._flow.uses(mention.word)
        if mention.form is Form.NAME and any(map(_is_header, items)):
            return Problem(_ALSO_HEADER)
        is_cut = any(edit.start < edit.end for edit in rewrite.edits)
        if not is_cut and word.written in rewrite.words.get(word, [word.written]):
            return None
        if any(map(self._names_something, items)):
            return Problem(_ALSO_NAMES)
        is_bare = mention.form is Form.NAME and word.source.language == CMAKE
        is_guess = is_bare and rewrite.message == ONLY_DL and any(map(_is_unread, items))
        if is_guess and self._flow.files.related(word.source).matching(_COMPLETES_NAME):
            return Problem(_READER_UNSEEN)
        return None

    def _names_something(self, item: Item) -> bool:
        """Whether the project spells out a name that the item may make."""
        word = item.word
        if _may_be_in_loop(item) and self._has_computed_macro:
            return True
        is_longer = item.role in _NAMING and item.route[1:] and item.text != item.route[0].text
        if is_longer and OPEN not in item.text:
            # The readers of CMake's variable have mentions of their own, and stop relying on it.
            return item.text != CMAKE_VARIABLE and item.text.removeprefix("-D") in self._names
        # The name is not known if another variable, `string(TOUPPER)` or a lookup from elsewhere
        # has a part in making it.
        is_converted = word.command == "string" and item.role is Role.NAME
        is_outside = item.role is Role.PROBED and bool(word.keyword or "#" in word.variable)
        if not (is_longer or is_converted or is_outside):
            return False
        return self._has_own_name(self._flow.files.related(word.source))

    @cached_property
    def _names(self) -> set[str]:
        """The names that hold the library's, both with and without a qualifier such as `own::`."""
        found = {name for s in self._files for name in words_in(s.text, ":-") if LIBRARY in name}
        return found | {part for name in found for part in re.split("[:-]", name)}

    @cached_property
    def _has_computed_macro(self) -> bool:
        """Whether the code tests a macro such as HAVE_NVTOOLSEXT that nothing is seen to define."""
        code = [source.text for source in self._files if source.language == CPP]
        tested = {name for text in code for name in _TESTED_MACRO.findall(text)}
        defined = (name for text in code for name in re.findall(r"#\s*define\s+(\w+)", text))
        builds = "".join(s.text for s in self._files if s.language not in (CPP, TEXT))
        return bool(tested) and any(name not in builds for name in tested.difference(defined))


def _has_own_name(build: Build) -> bool:
    forms = (form_at(s.text, match.start()) for s in build for match in LEGACY.finditer(s.text))
    return Form.OWN in forms


def _is_header(item: Item) -> bool:
    return bool(_HEADER.search(item.text)) or item.word.command in ("has_header", "check_header")


def _may_be_in_loop(item: Item) -> bool:
    """What Python does with a string is not followed. Such a string's language counts as C++."""
    statements = (
        each.source.text[each.statement.start : each.statement.end] for each in item.route
    )
    return item.word.source.language == CPP or any(map(_LOOP.match, statements))


def _is_unread(item: Item) -> bool:
    """Whether only the name of a variable or a property says that it holds libraries."""
    word = item.word
    is_global = word.command == "set_property" and not word.target
    is_guess = is_global or (word.role is Role.STORED and "#" not in word.variable)
    return is_guess and item.role is Role.LIBRARY and item.text == item.route[0].text
