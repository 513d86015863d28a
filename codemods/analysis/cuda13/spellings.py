"""How build files spell GPU architectures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.model.regex import regex

from .table import OLDEST_ARCHITECTURE, is_dropped

_GENERATIONS = {"Kepler": 35, "Maxwell": 50, "Pascal": 60, "Volta": 70}
_LATER = "Turing|Ampere|Ada|Hopper|Blackwell|native|all-major"
_NUMBER = r"(?:2\.?[01]|3\.?[0257]|5\.?[023]|6\.?[012]|7\.?[025]|8\.?[06-9]|9\.?0|1[0-2]\.?[013])"
_NAME = r"(?:compute|sm|lto)_\d+[af]?"
_NAMES = rf"{_NAME}(?:\\?,{_NAME})*"
_CODE = rf"""(?:\\?\[{_NAMES}\\?\]|(?P<quote>\\*["']){_NAMES}(?P=quote)|{_NAMES})"""
# An option and its value may be two items of a list, or two calls of `append`.
_GAP = r"""(?:=|["']?(?:[\s,;\\]+|\)\s*[\w.]+\.append\())\\?["']?"""
_FLAG = (
    rf"(?<![\w-])--?(?:gencode|generate-code|arch|gpu-architecture|code|gpu-code){_GAP}"
    rf"(?:code={_NAME},arch={_NAME}|(?:arch={_NAME}\\?,code=)?{_CODE}|native|all-major|all)(?![\w$%{{])"
)
# The shell's default, as in `${ARCHS:-60 70}`, is the one place where a `-` comes first.
ITEM = (
    rf"(?:(?<![\w.$/{{-])(?<!\+\+)|(?<=:-))(?:(?:sm_|compute_)?{_NUMBER}[af]?"
    rf"(?:-real|-virtual|\+PTX|\(\d\.\d\))?"
    rf"|(?:{'|'.join(_GENERATIONS)}|{_LATER})(?:\+PTX|\+Tegra)?)(?![\w./-])"
)
_VALUE = rf"arch={_NAME},code=(?:\[{_NAMES}\]|{_NAMES})"
# Testing the first character spares most of the text the three long alternatives.
_ANY = regex(rf"(?=[-\dA-Zacns])(?:(?P<flag>{_FLAG})|(?P<value>{_VALUE})|{ITEM})")
# The names under which CMake, PyTorch and others read a list of architectures.
KEY = r"CUDA_ARCHITECTURES|CUDA_ARCH_LIST|CUDAARCHS"
_BEFORE_LIST = (
    rf"""["'\]}}]*(?:\s*[:?+]?=|:STRING=|:-|\s*[:,]|\s)[\s"'\[(]*(?:{ITEM}[\s"',;\\]+)*\Z"""
)


class Spelling(NamedTuple):
    start: int
    end: int
    text: str
    is_flag: bool

    @property
    def numbers(self) -> list[int]:
        return numbers_in(self.text)

    @property
    def is_old(self) -> bool:
        return any(map(is_dropped, self.numbers))


def numbers_in(text: str) -> list[int]:
    if found := re.findall(r"\d+(?:\.\d)?", text):
        return [int(each.replace(".", "")) for each in found]
    return [_GENERATIONS.get(text.partition("+")[0], OLDEST_ARCHITECTURE)]


def spellings_in(code: str, start: int = 0, end: int | None = None) -> Iterator[Spelling]:
    """Whatever looks like an architecture. Only a flag surely is one."""
    for match in _ANY.finditer(code, start, len(code) if end is None else end):
        yield Spelling(*match.span(), match[0], bool(match["flag"] or match["value"]))


def follows_key(code: str, offset: int, key: str) -> bool:
    """Whether the item is in a list that is given to a name of that pattern."""
    return bool(re.search(f"(?:{key}){_BEFORE_LIST}", code[max(0, offset - 400) : offset]))
