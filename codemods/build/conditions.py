"""Says on which platforms, and for which languages, a word of a build file takes effect."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import partial

from codemods.build.model import Condition
from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, MESON, PYTHON_LANGUAGES
from codemods.syntax import logic


class Platform(Enum):
    """Each value matches the words by which a build names the platform."""

    LINUX = r"linux|unix|posix"
    MACOS = r"darwin|apple|mac_?os|osx|unix|posix"
    QNX = r"qnx|unix|posix"
    WINDOWS = r"""(?<![a-z])win(?:32|64|dows|nt|(?![a-z]))|msvc|mingw|msys|["']nt["']"""


def holds(condition: Condition, judge: logic.Judge) -> bool | None:
    language = condition.source.language
    is_worded = language == MESON or language in PYTHON_LANGUAGES
    dialect = logic.CMAKE if language == CMAKE else logic.PYTHON if is_worded else logic.SHELL
    try:
        truth = logic.simplify(condition.test, judge, dialect)
    except Unreadable:
        return None
    return truth == condition.holds if isinstance(truth, bool) else None


def all_hold(conditions: Iterable[Condition], judge: logic.Judge) -> bool | None:
    return logic.all_hold([holds(condition, judge) for condition in conditions])


def platforms_of(conditions: Iterable[Condition]) -> set[Platform]:
    """Those on which the conditions may hold."""
    given = [c for c in conditions if _judge_platform(Platform.LINUX, c.test) is not None]
    return {p for p in Platform if all_hold(given, partial(_judge_platform, p)) is not False}


def _judge_platform(platform: Platform, test: str) -> bool | None:
    named = [each for each in Platform if re.search(each.value, test, re.I)]
    return (platform in named) != bool(re.search(r"!=|\bnot in\b", test)) if named else None


def may_apply_to(conditions: Iterable[Condition], language: str) -> bool:
    """`language` is as CMake names it: C, CXX, CUDA or Fortran."""

    def judge(test: str) -> bool | None:
        named = re.fullmatch(r"\$<(?:COMPILE|LINK)_LANG(?:UAGE|_AND_ID):([\w,]+)>", test)
        return language in named[1].split(",") if named else None

    return all_hold((each for each in conditions if "_LANG" in each.test), judge) is not False


def language_condition(language: str) -> str:
    """The test of a condition that limits a flag to one language."""
    return f"$<COMPILE_LANGUAGE:{language}>"
