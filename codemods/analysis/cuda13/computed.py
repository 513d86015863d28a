"""Finds old architectures that a build puts together in a way that is not followed."""

import re
from collections.abc import Iterator

from codemods.build.flow import Flow
from codemods.build.model import OPEN, Role
from codemods.model.languages import PYTHON
from codemods.model.regex import regex
from codemods.model.source import Source

from .architectures import MODELLED, Old, build_text_of, has_template, is_own_build
from .build_guards import is_exposed
from .python_builds import is_exposed_in_python
from .spellings import Spelling
from .table import is_dropped

_FLAG = regex(r"arch(?:itecture)?[= ]+(?:sm|compute)_[$%]")
_WHOLE = regex(r"(?:sm|compute)_(\d+)")
# A function's argument, a pattern's stem, a format or a brace expansion stands for the number.
_UNTRACED = regex(rf"(?:sm|compute)_(?:{OPEN}[\d*@]\x02|\$\*|%[sd]|\{{\d)")
_OLD_NUMBER = regex(r"(?:(?<![\w.$-])|(?<=[a-z]_))(?:3[057]|5[023]|6[012]|7[02])(?![\w-]|\.\d)")
_OLD_PAIR = regex(r"\[\s*\(\s*([3-7])\s*,\s*(\d)\s*\)\s*,")
_AWARE = regex(r"(?i)cuda_13|(?:cuda|nvcc|version|major|release)[^\n]*\b13\b")


def computed_in(flow: Flow, source: Source) -> Iterator[Old]:
    """At most one for a file. It suits only a build in which nothing else was found."""
    if not is_own_build(source) or not has_template(source):
        return
    code = build_text_of(source)
    if _AWARE.search(code):
        return
    if source.language == PYTHON:
        pair = _OLD_PAIR.search(code)
        is_old = pair and is_dropped(int(pair[1] + pair[2]))
        if pair and is_old and is_exposed_in_python(source, pair.start(1)):
            yield Old(source, Spelling(pair.start(1), pair.end(2), pair[1] + pair[2], False), None)
    elif source.language in MODELLED and (spelling := next(_in_flags(flow, source), None)):
        yield Old(source, spelling, None)


def _in_flags(flow: Flow, source: Source) -> Iterator[Spelling]:
    code = build_text_of(source)
    for statement in flow.statements_with(_FLAG, [source]):
        words = (w for w in statement.words if w.role not in (Role.PRINTED, Role.MATCHED))
        for word in words if is_exposed(statement.conditions) else ():
            if not re.search("(?:sm|compute)_", word.text):
                continue
            values = " ".join(flow.values(word))
            numbers = _WHOLE.findall(values)
            if old := next((each for each in numbers if _is_put_together(flow, source, each)), ""):
                yield Spelling(word.start, word.end, old, False)
            elif _UNTRACED.search(values) and (number := _OLD_NUMBER.search(code)):
                yield Spelling(*number.span(), number[0], False)


def _is_put_together(flow: Flow, source: Source, number: str) -> bool:
    """A number that is written out has been judged in that place, with its conditions."""
    is_old = len(number) > 1 and is_dropped(int(number))
    return is_old and not any(number in build_text_of(each) for each in flow.files.related(source))
