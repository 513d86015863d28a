"""Finds the calls that fill a cudaDeviceProp."""

import re
from bisect import bisect_left
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import closing, code_of, split_arguments

FILL = regex(r"\b(?:cuda|gpu)\w*GetDeviceProperties(?:_v2)?\s*\(")
_PURE = regex(r"(?!.*(?:\+\+|--|[\w>\]]\s*\(|\)\s*\(|(?<![=!<>])=(?!=)))", re.S)


class Fill(NamedTuple):
    """A call of cudaGetDeviceProperties."""

    source: Source
    start: int
    end: int
    object: str  # without `&` and spaces
    device_start: int
    device: str


def is_pure(expression: str) -> bool:
    return bool(_PURE.match(expression))


def plain(expression: str) -> str:
    text = re.sub(r"\s|^[(&*]+|\bthis->", "", expression.strip()).removesuffix(".get()")
    text = re.sub(r"\.at\((.*)\)$|\+(\w+)$", lambda m: f"[{m[1] or m[2]}]", text)
    return text[: len(text) - max(0, text.count(")") - text.count("("))]


def fills_of(source: Source) -> list[Fill]:
    code, found = source.derive(code_of), []
    for call in FILL.finditer(code):
        end = closing(code, call.end() - 1)
        spans = split_arguments(code, call.end(), end)
        if len(spans) == len(("struct", "device")):
            struct, device = code[slice(*spans[0])], source.text[slice(*spans[1])]
            found.append(Fill(source, call.start(), end + 1, plain(struct), spans[1][0], device))
    return found


def fills_between(source: Source, start: int, end: int) -> list[Fill]:
    fills = source.derive(fills_of)
    first, last = (bisect_left(fills, at, key=lambda fill: fill.start) for at in (start, end))
    return fills[first:last]
