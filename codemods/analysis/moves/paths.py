"""Decides whether a path, as a project spells it, is a moved file of the upstream."""

import posixpath
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from codemods.model.languages import CPP, is_unit, language_of
from codemods.model.moves import PATH_KINDS, Kind, Move, Moves, public_name
from codemods.model.regex import regex
from codemods.model.source import Source, as_display_text, as_source_text
from codemods.model.words import words_in
from codemods.syntax.cpp.graph import IncludeGraph
from codemods.syntax.cpp.includes import Include

from .needles import needles_for

PATH_MARKS = ".+@-"
_SEARCH_FOLDERS = ("", "include", "inc", "src", "source", "lib")
_OWN_FOLDER = regex(r"\$\{(?:CMAKE|PROJECT)_\w*DIR\}|\$\((?:CURDIR|(?:top_)?srcdir)\)")
_STANDARD_HEADER = (
    r"(?:assert|ctype|errno|float|limits|locale|math|memory|signal|std(?:def|int|io|lib)|string"
    r"|time|unistd|cuda)\.h"
)
_FEW_NEEDLES = 10
_STALE = "and had none in the followed commits"


class Match(NamedTuple):
    move: Move
    spelling: str | None  # how to write the new path here; None if there is no way, or no file
    doubt: str = ""  # why it may not be the upstream's file after all


def mentions(text: str, library: str) -> bool:
    return bool(library and re.search(rf"(?i:(?<![a-z]){re.escape(library)})(?![a-z])", text))


def _tails(path: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a path into leading folders and the rest."""
    yield "", path
    yield from ((path[: m.end()], path[m.end() :]) for m in re.finditer("/", path))


def _lines_holding(text: str, needles: list[str]) -> list[tuple[int, int]]:
    lines = set()
    for needle in needles:
        end = 0
        while (found := text.find(needle, end)) >= 0:
            end = text.find("\n", found) + 1 or len(text)
            lines.add((text.rfind("\n", 0, found) + 1, end))
    return sorted(lines)


class PathMatcher:
    def __init__(self, graph: IncludeGraph, moves: Moves, copies: dict[str, str]) -> None:
        self._graph = graph
        self._moves = moves
        self._copies = copies
        self._needles = needles_for(moves, PATH_KINDS)
        self._roots: dict[str, list[str]] = {}  # for each tail of a moved path, what precedes it
        for move in moves.entries:
            for root, tail in _tails(move.old) if move.kind in PATH_KINDS else ():
                self._roots.setdefault(tail, []).append(root)
        self._spelled = set(map(as_source_text, self._roots))
        self._present = {
            tail for each in moves.upstreams for path in each.paths for _, tail in _tails(path)
        }
        self._libraries = sorted({move.library for move in moves.entries})

    def suspect_spans(self, text: str) -> list[tuple[int, int]]:
        """The parts of the text, in whole lines, outside which no moved path stands."""
        if self._moves.upstreams or len(self._needles) >= _FEW_NEEDLES:
            return [(0, len(text))]
        return _lines_holding(text, self._needles)

    def may_occur_in(self, text: str, context: str = "") -> bool:
        """A quick test. `context` is the file that the text is from."""
        if not (spans := self.suspect_spans(text)):
            return False
        words = words_in("\n".join(text[start:end] for start, end in spans), PATH_MARKS)
        objects = (as_display_text(word) for word in words if word.endswith(".o"))
        if not words.isdisjoint(self._spelled) or any(map(self.source_of, objects)):
            return True
        is_named = any(mentions(context or text, each.library) for each in self._moves.upstreams)
        return is_named and any(is_unit(word) for word in words if "." in word)

    def source_of(self, word: str) -> str | None:
        """The moved source that an object file's name stands for."""
        if not word.endswith(".o"):
            return None
        sources = (f"{word[:-2]}.{suffix}" for suffix in ("cc", "cpp", "c", "cu"))
        return next((s for s in sources if posixpath.basename(s) in self._roots), None)

    def match_include(self, source: Source, include: Include) -> Match | None:
        return self.match(source, include.path, include.prefix, include.delimiter, is_include=True)

    def match(
        self, source: Source, spelled: str, variable: str, delimiter: str, is_include: bool = False
    ) -> Match | None:
        """`variable` is the text of whatever is expanded in front of the path."""
        if not self._moves.upstreams and self._roots.keys().isdisjoint(spelled.split("/")):
            return None
        if _OWN_FOLDER.fullmatch(variable):
            variable, spelled, lead = "", spelled.lstrip("/"), "/"
        else:
            lead = ""
        own = self._graph.resolve(source.path, spelled.lstrip("/"), delimiter)
        if own and own not in self._copies and not (variable and self._names_library(variable)):
            return None
        found = self._beside(source, spelled, own) if delimiter != "<" and not variable else None
        found = found or self._by_name(source, spelled, variable, is_include, bool(own))
        if not found and re.search(r"\w/(?:\.\.?)?/", spelled) and ":" not in spelled:
            found = self._by_name(source, posixpath.normpath(spelled), variable, is_include, False)
        found = found or (None if own else self._stale(source, spelled, variable, is_include))
        return found._replace(spelling=lead + found.spelling) if found and found.spelling else found

    def _names_library(self, text: str) -> bool:
        return any(mentions(text, name) for name in self._libraries)

    def _beside(self, source: Source, spelled: str, own: str | None) -> Match | None:
        """A path that leads from the file to a copy of the upstream."""
        folder = posixpath.dirname(source.path)
        joined = posixpath.normpath(posixpath.join(folder, spelled))
        for root, tail in _tails(joined):
            move = self._moves.path(tail)
            if move and move.new and (own == joined or self._graph.tree.exists(root + move.new)):
                return Match(move, posixpath.relpath(f"/{root}{move.new}", f"/{folder}"))
            if move and own == joined:
                return Match(move, None)
        return None

    def _by_name(
        self, source: Source, spelled: str, variable: str, is_include: bool, is_copy: bool
    ) -> Match | None:
        for prefix, tail in _tails(spelled):
            folders = [tail[: match.start()] for match in re.finditer("/", tail)]
            roots = {root for part in (tail, *folders) for root in self._roots.get(part, ())}
            matches = {}
            for root, library in product(sorted(roots, key=len), self._libraries):
                move = self._moves.path(root + tail, library)
                if not move or self._is_present(move, tail):
                    continue
                doubt = self._doubt(source, move, variable, prefix, root, is_include)
                if (
                    doubt == ""
                    and tail in self._present
                    and not mentions(variable + prefix, library)
                ):
                    doubt = "another upstream still has a file of that name"
                if doubt is not None or (is_copy and not prefix.strip("./")):
                    spelling = _respell(move, root, bool(prefix.strip("./") or variable))
                    doubt = "" if is_copy else doubt or ""
                    matches[spelling] = Match(move, spelling and prefix + spelling, doubt)
            if matches:
                sure = [match for match in matches.values() if not match.doubt]
                first, *others = sure if len(self._libraries) > 1 and sure else matches.values()
                return first._replace(doubt="several upstream files fit") if others else first
        return None

    def _is_present(self, move: Move, tail: str) -> bool:
        """Whether the spelling fits another file, which the same upstream still has."""
        own = (each.paths for each in self._moves.upstreams if each.library == move.library)
        return tail in self._present and any(
            f"/{path}".endswith(f"/{tail}") for paths in own for path in paths
        )

    def _doubt(
        self, source: Source, move: Move, variable: str, prefix: str, root: str, is_include: bool
    ) -> str | None:
        """Empty if the path is the upstream's, None if it is not, else the reason for doubt."""
        tail, library = move.old[len(root) :], move.library
        is_searched = posixpath.basename(root.rstrip("/")) in _SEARCH_FOLDERS
        if is_searched and library and library in tail.split("/")[:-1]:
            return ""
        if (
            not (is_searched or is_include or prefix.strip("./"))
            and (doubt := _doubt_of_folder(source, library, variable, root, tail)) is not None
        ):
            return doubt
        if variable:
            if not is_searched or (root and prefix.strip("./")):
                return None
            settings = "\n".join(_settings(source, variable, tail))
            if mentions(f"{variable} {prefix} {settings}", library):
                return ""
            is_open = not settings and not prefix.strip("./") and mentions(source.text, library)
            return f"it cannot tell where {variable.strip('(, ')} leads" if is_open else None
        if prefix.strip("./"):
            return "" if not root and mentions(prefix, library) else None
        if re.fullmatch(_STANDARD_HEADER, tail) or self._is_in_other_submodule(tail, library):
            return None
        if is_searched and (
            tail.count("/") > 1 or (is_include and ("/" in tail or "src" not in root))
        ):
            return ""
        return "" if ("/" in tail or is_searched) and mentions(source.text, library) else None

    def _is_in_other_submodule(self, path: str, library: str) -> bool:
        tree = self._graph.tree
        return any(
            tree.exists(posixpath.join(submodule, folder, path))
            for submodule in tree.submodules
            if library and not mentions(submodule, library)
            for folder in ("", "include", "src")
        )

    def _stale(self, source: Source, spelled: str, variable: str, is_include: bool) -> Match | None:
        """A source in one of the upstream's folders that was gone before the followed range."""
        if not is_unit(spelled) or language_of(spelled) != CPP:
            return None
        tails = [(prefix, tail) for prefix, tail in _tails(spelled) if "/" in tail]
        if any(tail in self._present for _, tail in tails):
            return None
        for upstream, (prefix, tail) in product(self._moves.upstreams, tails):
            is_marked = mentions(variable + prefix, upstream.library)
            if not (is_marked or (is_include and not prefix.strip("./"))):
                continue
            top = "/".join(tail.split("/")[:-1][:2])
            is_elsewhere = any(
                f"/{tail.partition('/')[0]}/" in f"/{f}/" for f in upstream.handed_over
            )
            if is_elsewhere or self._is_in_other_submodule(tail, upstream.library):
                return None
            if any(f"/{top}/" in f"/{path}" for path in upstream.paths):
                return Match(Move(Kind.SOURCE, tail, library=upstream.library), None, _STALE)
        return None


def _settings(source: Source, variable: str, tail: str) -> list[str]:
    """The lines that may give the variable its value."""
    names = "|".join(re.findall(r"[A-Za-z_]\w+", variable)) or "(?!)"
    lines = re.findall(rf"\b(?:{names})\b[ \t:?]*[= ][^\n/]?[^\n]*", source.text)
    return [line for line in lines if tail not in line]


def _doubt_of_folder(
    source: Source, library: str, variable: str, root: str, tail: str
) -> str | None:
    """For a path that starts deep in the upstream, as its folder is written somewhere else."""
    folder = re.compile(rf"(?<![\w-]){re.escape(root.rstrip('/'))}/?(?![\w./-])")

    def leads_there(line: str) -> bool:
        return bool(folder.search(line)) and mentions(line, library)

    if settings := _settings(source, variable, tail):
        return "" if all(map(leads_there, settings)) else None
    if variable:
        is_open = mentions(variable, library) and mentions(variable, posixpath.basename(root[:-1]))
    else:
        is_open = any(map(leads_there, source.text.split("\n")))
    return "its folder is written elsewhere" if is_open else None


def _respell(move: Move, root: str, has_prefix: bool) -> str | None:
    if not move.new or move.new.startswith(root):
        return move.new and move.new[len(root) :]
    return public_name(move.new) if "include/" in move.new and not has_prefix else None


def explain(match: Match) -> str:
    """Why a path was left alone, and what to do."""
    move = match.move
    note = f" ({move.note})" if move.note else ""
    if match.doubt == _STALE:
        return f"the upstream has no {move.old}, {_STALE}; start --follow earlier, or remove it"
    if match.doubt:
        fate = f"is now {move.new}" if move.new else "is gone"
        return (
            f"this may be the upstream's {move.old}, which {fate}{note}, but {match.doubt}; "
            "if it is, mend the path by hand"
        )
    if move.new:
        return (
            f"{move.old} is now {move.new}{note}, which this search path does not reach; "
            "mend it by hand"
        )
    return f"{move.without_successor}; include what the code uses from it"
