"""Finds the compiler options under which NVTX3's inline code does not compile."""

import re
from functools import cache, cached_property

from codemods.analysis.nvtx.graph import LikelyGraph
from codemods.build.conditions import may_apply_to
from codemods.build.files import folder_of
from codemods.build.flow import Flow
from codemods.build.model import Item, Role
from codemods.build.targets import Targets
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.cpp.graph import Node

# Before CUDA 12.9 it needs POSIX's names, which strict C hides, and C99's comments.
_STRICT_C = regex(r"^c[89]9$|-std=(?:c\d\w|iso9899:\w+)$|-ansi$|EXTENSIONS=(?i:OFF|NO|FALSE|0)$")
_BEFORE_C99 = regex(r"c89|c90|iso9899:1990|ansi")
# It includes the C library's headers, and the legacy header needed only the compiler's.
_NO_SYSTEM_HEADERS = "-nostdinc"
# It draws these warnings, and the legacy header did not.
_WARNINGS = {
    "C": regex(r"pedantic|switch-enum|everything"),
    "CXX": regex(
        r"switch-enum|conditionally-supported|useless-cast|zero-as-null|Weverything|-Winline"
    ),
}
_NEEDLES = {
    "C": (
        *("std=iso", "c89", "c90", "c99", "c11", "c17", "c18", "c23", "c2x", "-ansi"),
        *("EXTENSIONS", "pedantic", "switch-enum", "Weverything", "warning_level"),
    ),
    "CXX": (*_WARNINGS["CXX"].pattern.split("|"), "++98", "++03"),
}
_DIAGNOSTIC = regex(r"diagnostic\s+(error|warning)\s+\W+(-W[\w-]+)")
_FEATURE_MACRO = r"_(?:POSIX_C|GNU|XOPEN|DEFAULT)_SOURCE"
_WARNINGS_ARE_ERRORS = regex(r"-Werror(?!=)|pedantic-errors|WARNING_AS_ERROR|werror=true")


class Dialects:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._flow = tree.shared(Flow)
        self._targets = tree.shared(Targets)
        self._fatal = cache(self._may_be_fatal)
        self._items = cache(self._read)

    def option_against(self, unit: Source) -> str | None:
        """An option that the unit may be compiled with, and that NVTX3's code fails under."""
        if pragma := self._pragma_against(unit):
            return pragma
        for item in (each for each in self._fatal(_language(unit)) if self._reaches(each, unit)):
            if _is_error(item) or self._has_werror(unit):
                return "C90" if "EXTENSIONS" in item.text else item.text
        return None

    def _pragma_against(self, unit: Source) -> str | None:
        graph = self._tree.shared(LikelyGraph)
        files = graph.members(graph.subset(graph.reach(unit), _raised_in, _raised_in))
        for level, warning in (each for file in files for each in _raised_in(file)):
            is_drawn = _WARNINGS[_language(unit)].search(warning)
            if is_drawn and (level == "error" or self._has_werror(unit)):
                return warning
        return None

    def _has_werror(self, unit: Source) -> bool:
        return any(self._reaches(item, unit) for item in self._warnings_as_errors)

    def _may_be_fatal(self, language: str) -> list[Item]:
        items = (item for item in self._items(language) if not _only_hides_posix(item))
        return [item for item in items if _is_error(item) or self._warnings_as_errors]

    def hides_posix(self, unit: Source) -> bool:
        """Whether the unit may be compiled as strict C, which has no `PATH_MAX`."""
        if folder_of(unit.path) in self._strict_go_packages:
            return True
        if _language(unit) != "C" or re.search(
            rf"define\s+{_FEATURE_MACRO}", unit.text.partition("include")[0]
        ):
            return False
        strict = list(filter(_only_hides_posix, self._items("C")))
        # The builds above the unit are the likeliest, and spare reading the others.
        strict.sort(key=lambda item: not unit.path.startswith(folder_of(item.word.source.path)))
        return any(self._reaches(item, unit) for item in strict)

    @cached_property
    def _strict_go_packages(self) -> set[str]:
        """cgo applies the flags of any one file to all the C in its folder."""
        files = filter(None, (self._tree.read(p) for p in self._tree.paths if p.endswith(".go")))
        return {folder_of(s.path) for s in files if re.search(r"#cgo .*CFLAGS:.*-std=c\d", s.text)}

    def _reaches(self, item: Item, unit: Source) -> bool:
        return self._targets.may_reach(item, unit.path)

    def _read(self, language: str) -> list[Item]:
        needles = (*_NEEDLES[language], _NO_SYSTEM_HEADERS)
        written = re.compile(rf"(?:{'|'.join(map(re.escape, needles))})(?![a-f\d])|std=iso")
        statements = self._flow.statements_with(written, self._flow.files.holding(*needles))
        words = (w for each in statements for w in each.words if _may_matter(w.text, language))
        return [
            item
            for word in words
            for item in self._flow.uses(word)
            if _is_dialect(item) and _is_for(item, language) and self._may_break(item, language)
        ]

    def _may_break(self, item: Item, language: str) -> bool:
        word = item.route[0]
        if item.text == _NO_SYSTEM_HEADERS:
            return True
        if language == "C" and _STRICT_C.search(item.text):
            written = word.source.text[word.statement.start : word.statement.end]
            return bool(_BEFORE_C99.search(item.text)) or not re.search(_FEATURE_MACRO, written)
        is_old = language == "CXX" and re.search(r"\+\+(?:98|03)$", item.text)
        return bool(is_old or _WARNINGS[language].search(item.text)) and "Wno-" not in item.text

    @cached_property
    def _warnings_as_errors(self) -> list[Item]:
        files = self._flow.files.holding("error", "AS_ERROR")
        statements = self._flow.statements_with(_WARNINGS_ARE_ERRORS, files)
        words = (
            w
            for each in statements
            for w in each.words
            if re.search("-Werror(?:$|=(?i:ON|TRUE|1|\x01))|pedantic-errors", w.text)
        )
        return [
            item for word in words for item in self._flow.uses(word) if item.role is Role.DIALECT
        ]


def _raised_in(file: Node) -> list[tuple[str, str]]:
    """The warnings that the file's pragmas turn on, each after its level."""
    return [] if isinstance(file, str) else file.derive(_raised)


def _raised(source: Source) -> list[tuple[str, str]]:
    return _DIAGNOSTIC.findall(source.text) if "diagnostic" in source.text else []


def _is_error(item: Item) -> bool:
    return (
        bool(_STRICT_C.search(item.text)) or "error" in item.text or item.text == _NO_SYSTEM_HEADERS
    )


def _is_dialect(item: Item) -> bool:
    """POSIX's `c99` command is as strict as the option."""
    return item.role is Role.DIALECT or (item.role is Role.ARGUMENT and item.text in ("c89", "c99"))


def _language(unit: Source) -> str:
    return "C" if re.search(r"\.[cm](?:\.in)?$", unit.path) else "CXX"


def _only_hides_posix(item: Item) -> bool:
    is_c90 = "EXTENSIONS" in item.text and re.search(r"C_STANDARD\s+90", item.word.source.text)
    return bool(_STRICT_C.search(item.text)) and not (is_c90 or _BEFORE_C99.search(item.text))


def _may_matter(text: str, language: str) -> bool:
    is_old = re.search(r"\+\+(?:98|03)$", text) if language == "CXX" else _STRICT_C.search(text)
    is_old = is_old or (re.fullmatch(r"c\d\d", text) if language == "C" else None)
    return bool(is_old or _WARNINGS[language].search(text)) or text == _NO_SYSTEM_HEADERS


def _is_for(item: Item, language: str) -> bool:
    other = r"CXX|CUDA|NVCC|^FC?FLAGS" if language == "C" else r"^(?:AM_)?CFLAGS"
    is_others = re.search(other, item.route[0].variable) and not item.route[2:]
    return may_apply_to(item.conditions, language) and not is_others
