"""A build may make other names out of the library's, which would change along with it."""

import re

from codemods.analysis.nvtx.mentions import Mention, Mentions
from codemods.analysis.nvtx.names import LEGACY, Form, form_at
from codemods.build.flow import Flow
from codemods.build.model import Item, Role
from codemods.model.languages import CMAKE, CPP, TEXT
from codemods.model.regex import regex
from codemods.model.tree import Tree

from ._outcome import ONLY_DL, Problem, Rewrite

_HEADER = regex(r"nvToolsExt\w*\.h\b")
_COMPLETES_NAME = regex(r"(?:CUDA::|/lib)\$\{")
_LOOP = regex(r"(?i)\s*for(?:each)?\b")
_TESTED_MACRO = regex(r"#\s*(?:el)?if.*?\b(\w+_(?i:nvtoolsext)\w*)")
_NAMING = (Role.NAME, Role.TARGET, Role.DEFINITION)
# The readers of this one have mentions of their own, and stop relying on it.
_MIGRATED_VARIABLE = "CUDA_nvToolsExt_LIBRARY"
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


def obstacle_to(tree: Tree, mention: Mention, rewrite: Rewrite) -> Problem | None:
    """Why the word cannot be given the new text, although its own use would allow that."""
    if mention.form not in (Form.NAME, Form.HEADER):
        return None
    word, items = mention.word, tree.shared(Flow).uses(mention.word)
    if mention.form is Form.NAME and any(map(_is_header, items)):
        return Problem(_ALSO_HEADER)
    is_cut = any(edit.start < edit.end for edit in rewrite.edits)
    if not is_cut and word.written in rewrite.words.get(word, [word.written]):
        return None
    if any(_names_something(tree, item) for item in items) or (
        any(map(_may_be_in_loop, items)) and tree.shared(_has_computed_macro)
    ):
        return Problem(_ALSO_NAMES)
    is_bare = mention.form is Form.NAME and word.source.language == CMAKE
    if is_bare and rewrite.message == ONLY_DL and any(map(_is_unread, items)):
        build = tree.shared(Flow).files.related(word.source)
        if any(_COMPLETES_NAME.search(source.text) for source in build):
            return Problem(_READER_UNSEEN)
    return None


def _is_header(item: Item) -> bool:
    return bool(_HEADER.search(item.text)) or item.word.command in ("has_header", "check_header")


def _may_be_in_loop(item: Item) -> bool:
    """What Python does with a string is not followed. Such a string's language counts as C++."""
    statements = (
        each.source.text[each.statement.start : each.statement.end] for each in item.route
    )
    return item.word.source.language == CPP or any(map(_LOOP.match, statements))


def _has_computed_macro(tree: Tree) -> bool:
    """Whether the code tests a macro such as HAVE_NVTOOLSEXT, which nothing is seen to define."""
    files = tree.shared(Mentions).files
    tested = {name for s in files if s.language == CPP for name in _TESTED_MACRO.findall(s.text)}
    return any(
        not any(
            re.search(rf"#\s*define\s+{name}\b" if s.language == CPP else name, s.text)
            for s in files
            if s.language != TEXT
        )
        for name in tested
    )


def _names_something(tree: Tree, item: Item) -> bool:
    """Whether the project spells out a name that the item may make."""
    word, files = item.word, tree.shared(Mentions).files
    if item.role in _NAMING and item.route[1:] and item.text != item.route[0].text:
        name = re.compile(rf"(?<!\w){re.escape(item.text.removeprefix('-D'))}(?!\w)")
        return item.text != _MIGRATED_VARIABLE and any(name.search(each.text) for each in files)
    # What `string(TOUPPER)` and a lookup from elsewhere make of the name is not followed.
    is_converted = word.command == "string" and item.role is Role.NAME
    is_outside = item.role is Role.PROBED and bool(word.keyword or "#" in word.variable)
    if not is_converted and not is_outside:
        return False
    texts = (each.text for each in tree.shared(Flow).files.related(word.source))
    return any(form_at(t, match.start()) is Form.OWN for t in texts for match in LEGACY.finditer(t))


def _is_unread(item: Item) -> bool:
    """Whether only the name of a variable or a property says that it holds libraries."""
    word = item.word
    is_global = word.command == "set_property" and not word.target
    is_guess = is_global or (word.role is Role.STORED and "#" not in word.variable)
    return is_guess and item.role is Role.LIBRARY and item.text == item.route[0].text
