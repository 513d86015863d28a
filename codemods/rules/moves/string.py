"""Write renamed registered names, such as those of global functions, in strings.

Only a string that is exactly the old name is rewritten, in C++ and Python. One in another language
gets a finding, as does a name that is gone.

Example:

    app.py:
    -area = get_global_func("geo.flat.area")
    +area = get_global_func("geo.plane.area")
     HELP = "See geo.flat.area, which stays."
"""

import re
from collections.abc import Iterator

from codemods.analysis.moves.table import key_of
from codemods.model.change import Finding, Result
from codemods.model.languages import BINARY, CPP, PYTHON, may_be_linking
from codemods.model.moves import Kind, Moves
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax import python_outline
from codemods.syntax.cpp.lexer import code_of

from ._counting import counted

_STRING = regex(r"""(["'])([\w.:/-]+)\1""")
_SCRIPTS = (".js", ".ts", ".java", ".kt", ".swift")


def check(tree: Tree) -> Iterator[Result]:
    moves = {move.old: move for move in (tree.options.moves or Moves()).of_kind(Kind.STRING)}
    left: list[Finding] = []
    for source in filter(_is_code, tree.find(moves)):
        for found in _STRING.finditer(source.text):
            move, start = moves.get(found[2]), found.start(2)
            if not move or not (_is_literal(source, found) and _is_an_address(source, found)):
                continue
            if not move.new:
                left.append(source.finding(start, f"{move.without_successor}; replace it by hand"))
            elif source.language not in (CPP, PYTHON):
                left.append(source.finding(start, f"{move.old} is now {move.new}; mend it by hand"))
            elif not _tries_both(source, found, move.new):
                edit = source.edit(start, found.end(2), move.new)
                yield source.change(
                    start, f"{move.old} is now {move.new}", [edit], [key_of(source.path)]
                )
    yield from counted(tree, left)


def _is_code(source: Source) -> bool:
    """A TOML file may be the list of the moves."""
    is_record = not may_be_linking(source.path) or source.path.endswith((".toml", ".json"))
    return (
        source.language in (CPP, PYTHON)
        or source.path.endswith(_SCRIPTS)
        or not (is_record or source.language == BINARY)
    )


def _is_literal(source: Source, found: re.Match[str]) -> bool:
    """Whether the quotes are those of a string, and not in a comment or in a longer string."""
    start = found.start()
    if source.language not in (CPP, PYTHON):
        return True
    code = source.derive(code_of if source.language == CPP else python_outline.code_of)
    line = source.line_start(start)
    is_in_field = code.count('"', line, start) % 2 and re.search(
        r"\{[^{}]*$", source.text[line:start]
    )
    return code[start] == '"' or bool(is_in_field and source.language == PYTHON)


def _is_an_address(source: Source, found: re.Match[str]) -> bool:
    """A name without a dot may as well be a key of the project's, unless a call is given it."""
    return "." in found[2] or source.text[
        max(0, found.start() - 200) : found.start()
    ].rstrip().endswith("(")


def _tries_both(source: Source, found: re.Match[str], new: str) -> bool:
    """Whether the new name stands so close that the old one is its fallback."""
    start = source.line_start(max(source.line_start(found.start()) - 1, 0))
    return new in source.text[start : source.line_end(source.next_line(found.end()))]
