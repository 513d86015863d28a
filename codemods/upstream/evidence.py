"""What an upstream wrote in its own code where it used to write a word."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

from codemods.model.regex import regex

from .history import Commit, History

# A quoted name is one token.
_TOKEN = regex(r"""["'][\w.:/-]+["']|\w+|::|->|\S""")
_WORD = regex(r"\w")
_HUNK = regex(r"\n((?:-.*\n)+)(?:\\.*\n)?((?:\+.*\n)*)")
_COMMENT = regex(r"(?m)^[ \t]*(?:/?\*|#(?![ \t]*(?:define|if|elif|undef)\b)).*|//.*|  # .*")
_DECLARES = regex(r"(?:\b(?:def|class|struct|union|enum|define|using)\s+(?:[A-Z_]+\s+)?)$")
_AFTER_A_TYPE = regex(r"(?:(\w+)\s+|\w[*&>]+\s+|\w\s+[*&]+)(?:\w+::)*$")
_NOT_A_TYPE = frozenset(
    """return else new throw case co_return in is not and or if elif while for assert with await
    yield raise import from as del except lambda public private protected const""".split()  # noqa: SIM905
)
# More hunks than this would tell nothing new, and longer ones are rewrites and not renames.
_ENOUGH_HUNKS = 60
_LONGEST_HUNK = 600


class Hunk(NamedTuple):
    blob: str  # the file before the change
    removed: str
    added: str


class Tally:
    """The uses of one word that a change replaced."""

    def __init__(self) -> None:
        # These are counted by the word that stands in their place, with the same arguments.
        self.renamed: Counter[str] = Counter()
        self.exact: Counter[str] = Counter()  # the same, where nothing else in the hunk changed
        self.nearby: Counter[str] = Counter()  # the words that came in the same hunks
        self.total = 0

    def winner(self, candidates: Collection[str]) -> str | None:
        """The candidate to which most uses went, if hardly any went to another."""
        ranked = sorted(((self.renamed[word], word) for word in candidates), reverse=True)
        if not ranked or 2 * ranked[0][0] <= self.total:
            return None
        return ranked[0][1] if 20 * sum(n for n, _ in ranked[1:]) <= ranked[0][0] else None


def hunks_in(patch: str) -> list[Hunk]:
    pieces = re.split(r"\nindex (\w+)\.\..*(?:\n--- .*\n\+\+\+ .*)?", patch)
    return [
        Hunk(blob, removed[1:].replace("\n-", "\n"), added[1:].replace("\n+", "\n"))
        for blob, lines in zip(pieces[1::2], pieces[2::2], strict=True)
        for removed, added in _HUNK.findall(lines + "\n")
    ]


class Evidence:
    def __init__(self, history: History, patterns: tuple[str, ...]) -> None:
        self.hunks = cache(lambda old, new: hunks_in(history.patch(old, new, patterns)))

    def tally(self, word: str, commits: list[Commit], tally: Tally | None = None) -> Tally:
        """A quoted `word` stands for a whole string, in any quotes. It adds to `tally`."""
        tally, bare = tally or Tally(), word.strip('"')
        pattern = re.compile(rf"{re.escape(bare)}\b(?<!\w{re.escape(bare)})")
        for commit in commits:
            hunks: list[Hunk] = self.hunks(commit.parent, commit.id)
            found = [
                h for h in hunks if bare in h.removed and h.added and pattern.search(h.removed)
            ]
            for hunk in found[:: len(found) // _ENOUGH_HUNKS + 1]:
                _count(word, hunk, tally)
        return tally


def _count(word: str, hunk: Hunk, tally: Tally) -> None:
    text, added = _COMMENT.sub("", hunk.removed), _COMMENT.sub("", hunk.added)
    matches = list(_TOKEN.finditer(text))
    old = [match[0].replace("'", '"') for match in matches]
    new = [token.replace("'", '"') for token in _TOKEN.findall(added)]
    uses = {i for i, token in enumerate(old) if token == word and _is_use(text, matches[i])}
    if not uses or max(len(old), len(new)) > _LONGEST_HUNK:
        return
    pairs = dict(_aligned(old, new))
    if not pairs.keys() >= uses:
        pairs = dict(_aligned_by_line(matches, list(_TOKEN.finditer(added)))) | pairs
    tally.nearby.update(set(new) - set(old))
    for index in uses:
        other = new[pairs[index]] if index in pairs else None
        tally.total += other != word
        if other and other != word and _arguments(old, index) == _arguments(new, pairs[index]):
            tally.renamed[other] += 1
            tally.exact[other] += _is_one_rename(old, new, word, other)


def _is_one_rename(old: list[str], new: list[str], word: str, other: str) -> bool:
    """Whether each change in the hunk replaces the same piece of a name as this one does."""
    pieces = [re.findall(r"[a-z0-9]+", each.lower()) for each in (word, other)]
    lost, fresh = ("".join(p for p in a if p not in b) for a, b in (pieces, pieces[::-1]))
    return len(old) == len(new) and all(
        a == b or (a, b) == (word, other) or a.lower().replace(lost, fresh) == b.lower()
        for a, b in zip(old, new, strict=True)
    )


def _is_use(text: str, match: re.Match[str]) -> bool:
    """A declaration is no evidence, since an unrelated one may have taken its place."""
    before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
    after = text[match.end() :].lstrip()
    if match[0][0] in "\"'":
        return True
    if _DECLARES.search(before) and not after.startswith("::"):
        return False
    if not before.strip():
        return not re.match(r"=(?!=)|:(?!:)", after)
    typed = _AFTER_A_TYPE.search(before)
    return not (typed and typed[1] not in _NOT_A_TYPE and after.startswith(tuple("(=;{[")))


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The indexes of the tokens that stand in the same place before and after."""
    if len(old) == len(new) and all(
        a == b or (_WORD.search(a) and _WORD.search(b)) for a, b in zip(old, new, strict=True)
    ):
        yield from ((index, index) for index in range(len(old)))
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if end - start == new_end - new_start:
            yield from zip(range(start, end), range(new_start, new_end), strict=True)
        elif tag == "replace" and _is_name(old[start:end]) and _is_name(new[new_start:new_end]):
            yield end - 1, new_end - 1


def _aligned_by_line(
    old: list[re.Match[str]], new: list[re.Match[str]]
) -> Iterator[tuple[int, int]]:
    """The same for lines that differ in one token, whatever became of the lines around them."""
    old_lines, new_lines = (
        [list(line) for _, line in groupby(enumerate(side), lambda each: _line_of(each[1]))]
        for side in (old, new)
    )
    for before, after in product(old_lines, new_lines):
        pairs = list(zip(before, after, strict=False))
        if len(before) == len(after) > 2 and sum(a[0] != b[0] for (_, a), (_, b) in pairs) == 1:
            yield from ((index, other) for (index, _), (other, _) in pairs)


def _line_of(token: re.Match[str]) -> int:
    return token.string.rfind("\n", 0, token.start())


def _is_name(tokens: list[str]) -> bool:
    return bool(re.fullmatch(r"(?:(?:\w+ )?(?:::|\.) )*\w+", " ".join(tokens)))


def _arguments(tokens: list[str], index: int) -> int | None:
    """How many arguments the name at the index is called with, if the hunk shows the whole call."""
    depth = commas = 0
    for position in range(index + 1, len(tokens)) if tokens[index + 1 : index + 2] == ["("] else ():
        token = tokens[position]
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if not depth:
            return commas + (tokens[position - 1] not in ("(", ","))
        commas += depth == 1 and token == ","
    return None
