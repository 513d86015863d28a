"""The `[moves]` table of a config file: reading it, and writing it."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

lazy import tomli_w

from codemods.model.errors import MigrationError, unknown_name
from codemods.model.moves import (
    PATH_KINDS,
    Kind,
    Loss,
    Move,
    Moves,
    UpstreamState,
    is_plain_path,
    separator_of,
)
from codemods.settings import Config

Entry = Move | Loss | UpstreamState
_OWN_KEYS = {
    Kind.HEADER: ("is_dissolved", "includes"),
    Kind.SOURCE: ("header", "has_successors"),
    Kind.SYMBOL: ("header", "includes", "was_alias"),
    Kind.MACRO: ("header", "includes", "arguments", "needs_review"),
    **dict.fromkeys((Kind.MEMBER, Kind.ATTRIBUTE), ("is_shared",)),
    **dict.fromkeys((Kind.MODULE, Kind.PYTHON), ("is_loaded",)),
}
# The first key of each kind of entry is required.
_KEYS = {
    **{kind.value: ("old", "new", "note", *_OWN_KEYS.get(kind, ()), "library") for kind in Kind},
    "lost": Loss._fields,
    "upstream": UpstreamState._fields,
}
_FORMER_KEYS = {"has_heirs": "has_successors"}
_WORD = r"[A-Za-z_]\w*"
_CPP_NAME = rf"{_WORD}(?:::{_WORD})*", "a qualified C++ name"
_SPELLINGS = {
    **dict.fromkeys((Kind.NAMESPACE, Kind.SYMBOL, Kind.MEMBER), _CPP_NAME),
    Kind.MACRO: (_WORD, "the name of a macro"),
    Kind.STRING: (r"[\w.:/-]+", "a registered name"),
}
_PYTHON_NAME = rf"{_WORD}(?:\.{_WORD})*", "a dotted Python name"
_OWNED = (Kind.MEMBER, Kind.ATTRIBUTE, Kind.KEYWORD)


def read_moves(config: Config) -> Moves:
    table = dict(config.values.get("moves", {}))
    try:
        library = table.pop("library", "")
        if not isinstance(library, str):
            raise MigrationError("moves.library must be a string")
        entries = [entry for kind, rows in table.items() for entry in _entries(kind, rows)]
        return Moves(
            [e._replace(library=e.library or library) for e in entries if isinstance(e, Move)],
            [entry for entry in entries if isinstance(entry, Loss)],
            [entry for entry in entries if isinstance(entry, UpstreamState)],
        )
    except MigrationError as error:
        raise MigrationError(f"{config.path}: {error}") from error


def _entries(kind: str, rows: Any) -> Iterator[Entry]:
    if kind not in _KEYS:
        raise unknown_name("key in [moves]", kind, [*_KEYS, "library"])
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise MigrationError(f"write each moves.{kind} entry as [[moves.{kind}]]")
    for number, row in enumerate(rows, 1):
        try:
            yield _entry(kind, {_FORMER_KEYS.get(key, key): value for key, value in row.items()})
        except MigrationError as error:
            label = row.get(_KEYS[kind][0], "")
            raise MigrationError(f"moves.{kind} entry {number} ({label}): {error}") from error


def _entry(kind: str, row: dict[str, Any]) -> Entry:
    for key in row:
        if key not in _KEYS[kind]:
            raise unknown_name("key", key, list(_KEYS[kind]))
    if (required := _KEYS[kind][0]) not in row:
        raise MigrationError(f"it needs {required!r}")
    if kind == "upstream":
        return _upstream(row)
    values = {key: _typed(key, value) for key, value in row.items()}
    return _loss(values) if kind == "lost" else _move(Move(Kind(kind), **values))


def _typed(key: str, value: Any) -> Any:
    if key in ("names", "unless", "includes", "paths", "handed_over"):
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise MigrationError(f"{key!r} must be a list of strings")
        return tuple(value)
    is_flag = Move._field_defaults.get(key) is False
    wanted = bool if is_flag else int if key == "arguments" else str
    if type(value) is not wanted:
        names = {bool: "true or false", int: "a number", str: "a string"}
        raise MigrationError(f"{key!r} must be {names[wanted]}")
    return value


def _upstream(row: dict[str, Any]) -> UpstreamState:
    includes = row.get("includes", {})
    if not isinstance(includes, dict):
        raise MigrationError("'includes' must be a table")
    return UpstreamState(
        _typed("library", row["library"]),
        frozenset(_typed("paths", row.get("paths", []))),
        frozenset(_typed("names", row.get("names", []))),
        _typed("handed_over", row.get("handed_over", [])),
        {header: _typed("includes", included) for header, included in includes.items()},
    )


def _loss(values: dict[str, Any]) -> Loss:
    if ("include" in values) == ("namespace" in values):
        raise MigrationError("it needs either 'include' or 'namespace'")
    kinds = {"header": Kind.HEADER, "include": Kind.HEADER, "namespace": Kind.NAMESPACE}
    values |= {key: _spelling(kind, values[key]) for key, kind in kinds.items() if key in values}
    return Loss(**values)


def _move(move: Move) -> Move:
    old = _spelling(move.kind, move.old)
    new = None if move.new is None else _spelling(move.kind, move.new)
    if move.kind in _OWNED:
        owner, separator, _ = old.rpartition(separator_of(move.kind))
        if not owner:
            raise MigrationError("'old' must start with the class or the function that it is in")
        # The owner has a move of its own if it changed, so only the last part counts.
        new = new and owner + separator + new.rpartition(separator)[2]
    if old == new and (move.kind in PATH_KINDS or not move.includes):
        raise MigrationError("it is a cycle: 'old' and 'new' are the same")
    return move._replace(
        old=old,
        new=new,
        header=None if move.header is None else _spelling(Kind.HEADER, move.header),
        includes=tuple(_spelling(Kind.HEADER, path) for path in move.includes),
    )


def _spelling(kind: Kind, value: str) -> str:
    """The value is written into code, so it may hold nothing that has another meaning there."""
    if kind in PATH_KINDS:
        if not is_plain_path(path := posixpath.normpath(value)):
            raise MigrationError(f"{value!r} is not a plain relative path")
        return path
    pattern, description = _SPELLINGS.get(kind, _PYTHON_NAME)
    if not re.fullmatch(pattern, name := value.removeprefix("::"), re.A):
        raise MigrationError(f"{value!r} is not {description}")
    return name


def format_moves(moves: Moves) -> str:
    libraries = {move.library for move in moves.entries}
    library = libraries.pop() if len(libraries) == 1 else ""
    tables = ["[moves]\n" + tomli_w.dumps({"library": library})]
    entries = (move._replace(library="") if library else move for move in moves.entries)
    rows: list[tuple[str, Entry]] = [
        *sorted(((move.kind.value, move) for move in entries), key=lambda row: row[0]),
        *(("lost", loss) for loss in moves.losses),
        *(("upstream", upstream) for upstream in moves.upstreams),
    ]
    # tomli-w would put short entries inline, where they cannot be copied into a config one by one.
    for kind, entry in rows:
        values = {key: getattr(entry, key) for key in _KEYS[kind]}
        plain = {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}
        given = {key: value for key, value in plain.items() if value or type(value) is int}
        text = tomli_w.dumps(given).replace("\n[includes]\n", "\n[moves.upstream.includes]\n")
        tables.append(f"[[moves.{kind}]]\n{text}")
    return "\n".join(tables).encode("utf-8", "replace").decode()
