"""What the words of a compiler's command line mean."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from codemods.build.model import Role, Word
from codemods.model.languages import FORTRAN_SUFFIXES, UNIT_SUFFIXES
from codemods.model.regex import regex

_BY_SUFFIX = {
    **dict.fromkeys(("a", "la", "lib", "dylib"), Role.LIBRARY),
    **dict.fromkeys((*UNIT_SUFFIXES, *FORTRAN_SUFFIXES, "o", "obj", "lo"), Role.SOURCE),
}
# What a driver passes on to another tool keeps its meaning.
_PASSED_ON = regex(r"(?:-Wl,|-Wp,|-X\w+[=,]|--(?:compiler|linker)-options=|SHELL:|LINKER:)+")
_FLAG = regex(
    r"(?P<FORCED_INCLUDE>-include|--pre-include|/FI)|(?P<INCLUDE_PATH>-I|-isystem|-iquote|-idirafter)"
    r"|(?P<LINK_PATH>-L|--library-path)|(?P<LIBRARY>-l|--library\b)|(?P<DEFINITION>[-/]D)"
    r"|(?P<ARCHITECTURE>--?(?:gencode|arch|code|generate-code|gpu-architecture|gpu-code)\b)"
    r"|(?P<DIALECT>--?std\b|-ansi$|-nostdinc$|--?pedantic|-W)"
)
_SHARED_OBJECT = regex(r"\.so[.\d*]*\Z")
_LOOKUP_WORDS = {"find", "locate", "search", "lookup", "detect", "check", "try", "probe"}
_TAKES_VALUE = regex(
    r"-[lLIDo]|-include|--pre-include|-isystem|-iquote|-idirafter|--library|--?std|--?arch|--?code"
    r"|--?gencode|--generate-code|--gpu-architecture|--gpu-code|-X\w+|--\w+-options"
)


@lru_cache(maxsize=8192)
def role_of_flag(text: str) -> Role | None:
    """None for a word that does not show what it is."""
    passed_on = _PASSED_ON.match(text)
    text = text[passed_on.end() :] if passed_on else text
    if text.startswith(("-", "/")) and (flag := _FLAG.match(text)) and flag.lastgroup:
        return Role[flag.lastgroup]
    if text.startswith("-") or "." not in text:
        return None
    name = text.lower()
    return Role.LIBRARY if _SHARED_OBJECT.search(name) else _BY_SUFFIX.get(name.rpartition(".")[2])


def value_of_flag(text: str) -> str:
    """The folder, file or macro of an option such as `-I`. Other words come back as they are."""
    return re.sub(r"^(?:-include|--[\w-]+|-isystem|-iquote|-idirafter|-[ILDl]|/D)=?", "", text)


def with_options_joined(words: Iterable[Word]) -> Iterator[Word]:
    """The value of an option such as `-I dir` gets the text `-Idir`, and keeps its own span."""
    option = ""
    for word in words:
        if option:
            joiner = "" if len(option) == len("-I") else "="
            word = word._replace(text=option + joiner + word.text, is_positional=True)
        is_option = word.text.startswith("-") and _TAKES_VALUE.fullmatch(word.text)
        option = word.text if is_option else ""
        if not option:
            yield word


def option_start(word: Word) -> int:
    """Where the word starts, or the separate option whose value it is."""
    before = word.source.text[max(0, word.start - 40) : word.start]
    option = re.search(r"""(?<![^\s"'=(;])(-[\w-]+)[ \t]+["']?\Z""", before)
    is_its_own = option and word.text.startswith(option[1]) and word.text != word.written
    return word.start - len(option[0]) if option and is_its_own else word.start


def is_spaced_path(text: str) -> bool:
    """Whether quoted text is one path with spaces in it, and not a list of words."""
    starts_as_path = re.match(r"""/|[A-Za-z]:[/\\]|\$\S*[/\\]""", text)
    return bool(starts_as_path and " " in text) and not re.search(
        r"[;\n]|\s[-/$]|\.\w{1,3}\s", text
    )


def is_lookup(function: str) -> bool:
    """Whether its name says that it looks for what it is given."""
    return not _LOOKUP_WORDS.isdisjoint(function.lower().split("_"))


@lru_cache(maxsize=8192)
def role_of_variable(name: str) -> Role:
    """A guess from the name, for a variable that nothing in the project is seen to read."""
    name, is_argument, _ = name.partition("#")
    if is_argument and is_lookup(name):
        return Role.PROBED
    guesses = {
        Role.PACKAGED: r"DEPS_(?:LIST|SONAME)|COPY|BUNDLE|INSTALL|PRELOAD|DLLS?\b",
        Role.FILTERED: r"EXCLUDE|IGNORE|SKIP",
        Role.PRINTED: r"MESSAGE|MSG|HELP(?!ER)|DESCRIPTION|USAGE|DOC(?!K)",
        Role.LINK_PATH: r"LIB\w*(?:DIR|PATH|LOCATION)",
        Role.INCLUDE_PATH: r"INCLUDE",
        Role.LIBRARY: r"LIB|LINK|DEP|LD",
        Role.DEFINITION: r"DEFINES|DEFINITIONS|DEFS",
        Role.ARGUMENT: r"FLAGS|OPTIONS|OPTS|ARGS",
    }
    upper = name.upper()
    return next((role for role, sign in guesses.items() if re.search(sign, upper)), Role.UNKNOWN)
