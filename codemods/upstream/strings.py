"""Works out which names in strings the upstream renamed, such as those of registered functions."""

from collections.abc import Iterator

from codemods.model.languages import language_of
from codemods.model.moves import Kind, Move, is_compound
from codemods.model.regex import regex

from .evidence import Evidence, Tally
from .history import CPP_FILES, PYTHON_FILES, History
from .interest import QUOTED_NAME, Interest

_CODE = (*CPP_FILES, *PYTHON_FILES)
# The call or the variable that a string is given to says that it is registered.
_REGISTERS = regex(r"(?i)(?:regist|declare|type_key|\.def(?:_packed|_method)?\b)\w*\s*[(=]\s*$")
_IS_PROSE = regex(r"\s*(?:#|//|/?\*)")


def string_moves(
    history: History, evidences: list[Evidence], old: dict[str, str], interest: Interest
) -> Iterator[Move]:
    hunks = [hunk for each in evidences for hunk in each.hunks(history.old, history.new)]
    removed: dict[
        str, tuple[bool, str]
    ] = {}  # Whether each string was registered, and in which file.
    for hunk in hunks:
        for found in QUOTED_NAME.finditer(hunk.removed):
            if interest.in_string(found[1]) and not language_of(found[1]):
                before = hunk.removed[max(0, found.start() - 80) : found.start()]
                place = bool(_REGISTERS.search(before)), hunk.blob
                removed[found[1]] = max(place, removed.get(found[1], place))
    # A plain word may mean anything in the project, and only a dotted name is plainly an address.
    names = {
        s
        for s, (is_registered, _) in removed.items()
        if "." in s or (is_registered and is_compound(s))
    }
    lines = (line for line in history.lines_with(names, _CODE) if not _IS_PROSE.match(line))
    names -= {name for line in lines for name in QUOTED_NAME.findall(line)}
    paths = {blob: path for path, blob in old.items()} if names else {}
    for name in sorted(names):
        is_registered, blob = removed[name]
        move = _follow(history, evidences, name, paths[blob])
        if move.new or is_registered:
            yield move


def _follow(history: History, evidences: list[Evidence], name: str, path: str) -> Move:
    current, note = name, ""
    for commit, entry in history.changes_to(path):
        texts = (history.read(blob).text for blob in (entry.old_blob, entry.new_blob))
        had, has = (f'"{current}"' in text or f"'{current}'" in text for text in texts)
        if has or not had:
            continue
        tally = Tally()
        for evidence in evidences:
            evidence.tally(f'"{current}"', [commit], tally)
        quoted = [word for word in tally.renamed if word.startswith('"')]
        winner = tally.winner(quoted)
        if winner and (tally.renamed[winner] > 1 or tally.exact[winner]):
            current, note = winner.strip('"'), ""
        else:
            perhaps = f"; perhaps now {' or '.join(sorted(quoted)[:3])}" if quoted else ""
            note = f"removed by {commit.name}{perhaps}"
    return Move(Kind.STRING, name, None if note or current == name else current, note=note)
