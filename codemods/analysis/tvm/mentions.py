"""Every place that names TVM's old NVTX header, its source or its class."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.moves.meaning import Resolver
from codemods.analysis.moves.paths import mentions
from codemods.analysis.moves.table import Table
from codemods.model import languages
from codemods.model.change import Change, Edit, Finding
from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.comments import build_code_of
from codemods.syntax.cpp.conditionals import conditionals_of
from codemods.syntax.cpp.includes import includes_of, probes_of
from codemods.syntax.cpp.lexer import code_of
from codemods.syntax.cpp.names import ALIAS, IMPORT, written_at
lazy from codemods.syntax.python_outline import is_prose

from .checkout import Checkout
from .move import CLASS_NAME, NEW_HEADER, OLD_GUARD, OLD_NAMESPACE

# Each starts with a literal, which `re` finds many times sooner than a choice of several.
_OLD = [
    rf"runtime(?<![A-Za-z_-]runtime)(?:[/\\]+nvtx\.(?:h|cc|o)\b|(?:\s*::\s*|15){CLASS_NAME})",
    rf"{OLD_GUARD}\b",
]
_COMMENT = regex(r"^\s*(?:#(?!\s*(?:inc|imp|def|if|elif|cgo))|//|/?\*|--\s|;|!|<!--|REM\s)|\s#\s")

_USED = regex(r"\s*(?:[&*;]|::|\w*\s*[({])")
_SENTENCE = regex(r" (?:is|was|has|does|can|will|must|and|not)(?: [a-z]+)")


class Mention(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def is_inside(self, edit: Edit) -> bool:
        offset = self.source.byte_offset
        return edit.start < offset(self.end) and offset(self.start) < edit.end


def mentions_by_path(tree: Tree) -> dict[str, list[Mention]]:
    if tree.shared(Checkout).is_off:
        return {}
    found = {s.path: _mentions_in(s) for s in tree.shared(Table).tree.find(["nvtx"])}
    return {path: each for path, each in found.items() if each}


def _mentions_in(source: Source) -> list[Mention]:
    spans = (match.span() for pattern in _OLD for match in re.finditer(pattern, source.text))
    return [Mention(source, *span) for span in sorted(spans)]


def claiming[Claim: (Change, Finding)](tree: Tree, result: Claim) -> Claim:
    """The result, answering for the mentions that it edits, or for those on its line."""
    here = tree.shared(mentions_by_path).get(result.place.path, ())
    if isinstance(result, Change) and result.edits:
        places = [m.source.place(m.start) for m in here if any(map(m.is_inside, result.edits))]
    else:
        places = [p for m in here if (p := m.source.place(m.start)).line == result.place.line]
    return result._replace(claims=tuple(places))


def harmless_mentions(tree: Tree) -> Iterator[tuple[Mention, str]]:
    """The mentions that need nothing, each with the reason."""
    for mention in (m for each in tree.shared(mentions_by_path).values() for m in each):
        try:
            if reason := _as_prose(mention) or _as_code(tree, mention):
                yield mention, reason
        except Unreadable:
            continue  # The whole file has a finding.


def _as_prose(mention: Mention) -> str | None:
    source, start, end = mention
    if source.language == languages.TEXT and not languages.may_be_linking(source.path):
        return "it is in a document or a record"
    if _SENTENCE.match(source.text, end):
        return "it is a word in a sentence"
    if source.language == languages.CPP:
        code = source.derive(code_of)
        is_quoted = code.count('"', code.rfind("\n", 0, start) + 1, start) % 2
        is_comment = code[start] == " " and not is_quoted
        if is_quoted and CLASS_NAME in mention.text and not _USED.match(source.text, end):
            return "it is only text in a string"
    elif source.language in languages.PYTHON_LANGUAGES:
        is_comment = is_prose(source, start)
    elif source.language in languages.BUILD_LANGUAGES:
        is_comment = build_code_of(source)[start] == " "
    else:
        is_comment = bool(_COMMENT.search(source.text[source.line_start(start) : start]))
    return "it is in a comment" if is_comment else None


def _as_code(tree: Tree, mention: Mention) -> str | None:
    table, (source, start, _) = tree.shared(Table), mention
    if source.path in table.copies:
        return "it is in a fork's own copy, which moves as a whole"
    if source.language == languages.CPP and source.derive(conditionals_of).is_dead(start):
        return "it is never compiled"
    if source.language == languages.CPP and table.is_fallback(source, start):
        return "it is the fallback for an older TVM"
    if source.path.endswith(".toml") and "moves." in source.text:
        return "it declares a move"
    if CLASS_NAME in mention.text:
        return _as_class(tree, mention)
    return None if mention.text == OLD_GUARD else _as_path(table, mention)


def _as_class(tree: Tree, mention: Mention) -> str | None:
    source, last = mention.source, mention.end - len(CLASS_NAME)
    code = source.derive(code_of) if source.language == languages.CPP else ""
    if not (code.startswith(CLASS_NAME, last) and (written := written_at(code, last, CLASS_NAME))):
        return None if mentions(source.text, "tvm") else "nothing here belongs to TVM"
    meanings = tree.shared(Resolver).before(source, written.start, written.parts, False)
    is_own = meanings and all(
        each.kind in (ALIAS, IMPORT) or each.path != (*OLD_NAMESPACE, CLASS_NAME)
        for each in meanings
    )
    return "the project declares this name itself" if is_own else None


def _as_path(table: Table, mention: Mention) -> str | None:
    source, start, end = mention
    if mention.text.endswith(".h") and _names_both_headers(source, start):
        return "the file chooses between the old header and the new one"
    lead = re.search(r"[\w./-]*$", source.text[max(0, start - 200) : start])
    spelled = (lead[0] if lead else "") + re.sub(r"\.o$", ".cc", source.text[start:end])
    own = table.graph.resolve(source.path, spelled.lstrip("/"))
    if own and own not in table.copies:
        return "it is the project's own file"
    return None if own or mentions(source.text, "tvm") else "nothing here belongs to TVM"


def _names_both_headers(source: Source, offset: int) -> bool:
    """Whether this is a probe or a build's path, and the file has the new header too."""
    new = NEW_HEADER.removeprefix("include/")
    if source.language != languages.CPP:
        return source.language in languages.BUILD_LANGUAGES and new in build_code_of(source)
    probes = source.derive(probes_of)
    is_probe = any(probe.start <= offset < probe.end for probe in probes)
    return is_probe and any(each.path.endswith(new) for each in (*probes, *includes_of(source)))
