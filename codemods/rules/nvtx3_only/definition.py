"""Remove a selector macro's definition from the build.

Once no source tests the macro, its definitions in CMake, Make, shell, autotools, Meson, MSBuild,
Python and Bazel go, along with a command or an `if()` that held nothing else.

Example, with `--select nvtx3-only`:

    Makefile:
    -FLAGS = -O2 -DAPP_USE_NVTX3
    +FLAGS = -O2
    trace.cc:
    -#ifdef APP_USE_NVTX3
     #include <nvtx3/nvToolsExt.h>
    -#else
    -#include <nvToolsExt.h>
    -#endif
"""

import re
from collections.abc import Iterator

from codemods.build.flags import value_of_flag
from codemods.build.flow import Flow
from codemods.build.model import Role, Word
from codemods.build.python import PythonStatement
from codemods.build.readers import words_with
from codemods.model.change import Change, Edit, Finding
from codemods.model.languages import BUILD_LANGUAGES
from codemods.model.regex import Regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded

from . import FALLBACK
from ._choices import Choices

_UNTESTED = "nothing tests this macro any more"


def check(tree: Tree) -> Iterator[Change | Finding]:
    names, flow = list(tree.shared(Choices).selectors), tree.shared(Flow)
    pattern = re.compile(rf"(?:(?<!\w)|(?<=[-/]D))(?:{'|'.join(names)})(?!\w)")

    def remove(source: Source) -> Iterator[Change | Finding]:
        for word in words_with(source, pattern):
            if not _is_definition(flow, word, pattern):
                continue
            if edits := _removal(word, pattern):
                yield Change(word.place, _UNTESTED, tuple(edits), needs=(FALLBACK,))
            else:
                yield Finding(word.place, f"{_UNTESTED}; remove it by hand")

    for source in tree.find(names, BUILD_LANGUAGES):
        yield from guarded(remove)(source)


def _is_definition(flow: Flow, word: Word, pattern: Regex) -> bool:
    """The same name may also be a CMake option, which `cmake -D` sets."""
    is_option = re.search(r"(?i)cmake\W*$|CMAKE_COMMAND", word.command) and "FLAGS" not in word.text
    is_configured = re.search(
        r"\.set(?:10)?\(\W*$", word.source.text[word.statement.start : word.start]
    )
    is_defined = any(item.role is Role.DEFINITION for item in flow.uses(word))
    is_named = pattern.search(word.text.replace("\x01", "_"))
    return bool(is_named and not is_option and (is_defined or is_configured or "-D" in word.text))


def _removal(word: Word, pattern: Regex) -> list[Edit] | None:
    """None where the macro is part of a longer word, or its option would take the next one."""
    statement = word.statement
    is_passed_on = re.search(r"""-X\w+["',\s]+$""", _text_before(word))
    if (
        not pattern.match(value_of_flag(word.text))
        or is_passed_on
        or word.command.startswith(("AC_", "set10"))
    ):
        return None
    is_bare = not word.text.startswith(("-", "/"))
    if is_bare and isinstance(statement, PythonStatement) and (pair := statement.remove_pair()):
        return [pair]
    if statement.is_emptied_by([word]):
        return statement.delete_with([])
    return (
        statement.rewrite({word: []})
        if word.role is not Role.UNKNOWN or "-D" in word.text
        else None
    )


def _text_before(word: Word) -> str:
    statement = word.statement
    if isinstance(statement, PythonStatement):
        start = statement.fragment.literal.parts[0].start
        return (
            statement.fragment.host.text[max(0, start - 200) : start]
            + word.source.text[: word.start]
        )
    return word.source.text[statement.start : word.start]
