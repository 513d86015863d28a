"""Seeded fuzzing: whatever the text, a lexer loses none of it and moves no offset."""

import contextlib
import random

import pytest

from codemods.model.errors import Unreadable
from codemods.model.languages import CMAKE, WORD_LANGUAGES
from codemods.model.source import Source
from codemods.syntax import cmake, shell
from codemods.syntax.cpp import lexer

PIECES = [
    *"\"'\\\n\t\f\0 #()[]{}<>=;$/*0a\xe4\x85\xa0",
    *("\\\n", "//", "/*", "*/", 'R"(', ')"', 'u8R"x(', ')x"', "1'000", "#if ", "#endif"),
    *("[[", "]]", "[=[", "]=]", "#[[", "${", "$(", "$<", "if(", "'''", "dnl ", "<<EOF"),
]


@pytest.fixture(scope="module")
def texts():
    generator = random.Random(1)
    return ["".join(generator.choices(PIECES, k=generator.randrange(30))) for _ in range(3000)]


def test_cpp(texts):
    for text in texts:
        assert "".join(lexer.tokens(text)) == text
        assert len(lexer.blank_opaque(text)) == len(text), text


def test_cmake(texts):
    for text in texts:
        source = Source("CMakeLists.txt", text.encode("latin-1"), CMAKE)
        code = cmake.code_of(source)
        assert all(kept in (was, " ") for was, kept in zip(text, code, strict=True)), text
        with contextlib.suppress(Unreadable):
            for argument in (a for c in cmake.commands_of(source) for a in c.arguments):
                assert argument.value in text[argument.start : argument.end], text


@pytest.mark.parametrize("language", WORD_LANGUAGES)
def test_shell(texts, language):
    for text in texts:
        assert "".join(shell.tokens(text, language)) == text
        assert len(shell.blank_comments(text, language)) == len(text), text
