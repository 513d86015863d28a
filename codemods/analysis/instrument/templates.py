"""The statements that get added, as templates with `{placeholders}`."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from codemods.model.errors import MigrationError
from codemods.model.regex import regex
from codemods.model.source import Source, as_source_text
from codemods.syntax.cpp.conditionals import under_condition
from codemods.syntax.cpp.lexer import blank_opaque, code_of

_PLACEHOLDER = regex(r"\{(\w+)\}")


class Template(NamedTuple):
    statement: str
    headers: list[str]  # those of its `#include` lines, with their delimiters


def quoted(text: str) -> str:
    """A C++ string literal. `??` could start a trigraph."""
    escaped = re.sub(r'["\\]|(?<=\?)\?', lambda match: "\\" + match[0], text)
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda m: f"\\{ord(m[0]):03o}", escaped) + '"'


def given_template(option: str, text: str, known: Collection[str]) -> Template:
    include = r'(?m)^\s*#\s*include\s*([<"].*[>"])\s*$'
    statement = re.sub(include, "", as_source_text(text)).strip()
    for match in _PLACEHOLDER.finditer(statement):
        is_initializer = re.search(r"\w$", statement[: match.start()]) or match[1].isdigit()
        if match[1] not in known and not is_initializer and not match[1].startswith("__"):
            names = ", ".join(f"{{{name}}}" for name in known)
            raise MigrationError(f"{option} has no placeholder {match[0]}; it has {names}")
    if not statement:
        raise MigrationError(f"{option} is empty")
    is_ended = blank_opaque(_PLACEHOLDER.sub("x", statement)).rstrip().endswith(";")
    is_block = statement.endswith("}") and ";" in statement
    return Template(statement + ("" if is_ended or is_block else ";"), re.findall(include, text))


def fill(template: str, code: Mapping[str, str], texts: Mapping[str, str]) -> str:
    """Inside a string literal, a placeholder gives its text, escaped. Outside, its code."""
    blanked = blank_opaque(template)

    def value(match: re.Match[str]) -> str:
        name = match[1]
        if name not in code and name not in texts:
            return match[0]
        if blanked[match.start()] == " ":
            return quoted(texts.get(name) or code[name])[1:-1]
        return code.get(name) or quoted(texts[name])

    return _PLACEHOLDER.sub(value, template)


def pattern_of(template: str) -> str:
    """A regular expression for what a template gives, in code whose literals are blanked."""
    pieces = re.split(r'\{\w+\}|" *"', blank_opaque(template).rstrip("; "))
    spaced = (r"\s*".join(map(re.escape, re.findall(r"\w+|\S", piece))) for piece in pieces)
    return r"[^;]*?".join(spaced)


def unused_name(wanted: str, code: str, macros: Collection[str]) -> str:
    name, number = wanted, 1
    while name in macros or (name in code and re.search(rf"\b{name}\b", code)):
        number += 1
        name = f"{wanted}_{number}"
    return name


def indent_step(source: Source) -> str:
    """One level of the file's indentation, as its first indented block shows it."""
    block = re.search(r"(?m)^([ \t]*)(?:\S.*)?\{ *\n\1(\t| {2,8})\S", source.derive(code_of))
    return block[2] if block else "  "


def only_if(lines: str, condition: str) -> str:
    return under_condition(lines, condition) if condition else lines
