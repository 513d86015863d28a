"""Works out how a build can look for a library in the same folders as its own link does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codemods.analysis.nvtx.mentions import Mention
from codemods.analysis.nvtx.names import Form
from codemods.build.flow import Flow
from codemods.build.model import CLOSE, OPEN, REFERENCE, Item, Role, Word
from codemods.model import languages
from codemods.model.regex import regex
from codemods.syntax.cpp.lexer import closing
from codemods.syntax.shell import code_of

_MAX_FOLDERS = 4
_PLAIN_FOLDER = regex(
    r"""(?:\$\(addprefix -L,\s*\$\(\w+\)\))"""
    r"""|(?:\$(?:ENV)?\{\w+\}|\$\(\w+\)|\$[A-Za-z_]|[\w/.+@"-])+"""
)
_TOOLKIT_FOLDER = regex(r"(?i)cuda|nv[tch]|toolkit|conda")
_PLAIN_DRIVER = regex(r"(?:.*/)?(?:g?cc|[gc]\+\+|gfortran|clang\+*|\x01C(?:C|XX)\x02)(?:-\d+)?")
# NVIDIA's HPC compilers, and the wrappers around them, bring library folders of their own.
_OWN_PATHS_DRIVER = r"(?:.*/)?(?:nvfortran|nvc\+*|pg\w+\+*|mpi\w+\+*|ftn)"
_ADDS_TOOLKIT = regex(r"-cuda|-Mcuda|-acc")
# Each variable is a hint if the build names what sets it.
_CMAKE_HINTS = {
    "CUDAToolkit": "${CUDAToolkit_LIBRARY_DIR}",
    r"find_package\s*\(\s*CUDA\b|CUDA_TOOLKIT_ROOT_DIR": "${CUDA_TOOLKIT_ROOT_DIR}/lib64",
    r"(?:project|language)\s*\([^)]*\bCUDA\b": "${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES}",
    r"(?:project|language)\s*\([^)]*\bFortran\b": "${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}",
}


class Probe(NamedTuple):
    command: str  # It succeeds if the `-l` flag that is added to it can be linked.
    is_exact: bool  # whether it sees all the folders that the real link does


def _own_folder(mention: Mention) -> list[str]:
    folder = mention.word.written.rpartition("/")[0]
    return [re.sub(r"^-\S*[=,]", "", folder)] if mention.form is Form.FILE and folder else []


def _unquoted(word: Word) -> str:
    """A script may close its single quotes around a variable, as in `'-L'${CUDA}'/lib'`."""
    return (
        word.written.replace("'", "") if word.source.language == languages.SHELL else word.written
    )


def _folder_words(flow: Flow, mention: Mention, pattern: str) -> list[Word]:
    """The link paths beside the mention, and the build's others that are named for CUDA."""
    word = mention.word
    near = {each.statement for item in flow.uses(word) for each in item.route}
    statements = flow.statements_with(
        re.compile(pattern), flow.files.related(word.source).matching(pattern)
    )
    return [
        each
        for statement in statements
        for each in statement.words
        if (each.text.startswith("-L") or each.role is Role.LINK_PATH)
        and (statement in near or _TOOLKIT_FOLDER.search(each.text))
        and _PLAIN_FOLDER.fullmatch(_unquoted(each))
        and (word.source.language != languages.SHELL or each.source is word.source)
    ]


def toolkit_folders(lookup: Word) -> dict[Word, list[str]]:
    """NVTX3 is not in the legacy NVTX's own folder on Windows, so a lookup gets the toolkit's."""
    others = [word for word in lookup.statement.words if word.role is not Role.SEARCHED]
    if any(re.search("(?i)cuda", word.written) for word in others):
        return {}
    folders = {w: re.sub(r"(?i)(?<=ENV\{)nvtoolsext_path", "CUDA_PATH", w.written) for w in others}
    return {word: [new, word.written] for word, new in folders.items() if new != word.written}


def _folders_in_functions(flow: Flow, mention: Mention) -> Iterator[str]:
    """Where a function that is given the name looks for it, or what it puts in front of it."""
    for item in flow.uses(mention.word):
        if not any(word.statement.function for word in item.route[1:]):
            continue
        if item.role is Role.SEARCHED:
            yield from (w.written for w in item.word.statement.words if w.role is Role.LINK_PATH)
        elif "/lib$" in item.word.written:
            yield item.word.written.rpartition("/lib$")[0]


def cmake_hints(flow: Flow, mention: Mention) -> str:
    source = mention.word.source
    if mention.form is Form.TARGET:
        return _CMAKE_HINTS["CUDAToolkit"]
    words = _folder_words(flow, mention, r"(?i:link_directories)|-L")
    folders = _own_folder(mention) + [
        w.written.removeprefix("-L") for w in words if w.source is source
    ]
    folders += _folders_in_functions(flow, mention)
    hints = [f'"{folder}"' if " " in folder else folder for folder in folders[:_MAX_FOLDERS]]
    build = flow.files.related(source)
    hints += [hint for sign, hint in _CMAKE_HINTS.items() if build.matching(sign)]
    if mention.form is not Form.VARIABLE or not hints:
        hints.append("ENV LIBRARY_PATH")
    return " ".join(dict.fromkeys(hints))


def link_probe(flow: Flow, mention: Mention) -> Probe | None:
    word, language = mention.word, mention.word.source.language
    if language not in languages.WORD_LANGUAGES:
        return None
    links = [item for item in flow.uses(word) if item.word.command and not item.word.variable]
    driver = _toolkit_driver(flow, links)
    written = list(map(_unquoted, _folder_words(flow, mention, "-L")))
    written = [each for each in written if not driver or _TOOLKIT_FOLDER.search(each)]
    flags = [each if "-L" in each else f"-L{each}" for each in (*_own_folder(mention), *written)]
    flags = [f.replace('"', "") if f.count('"') % 2 else f for f in dict.fromkeys(flags)]
    if language == languages.AUTOCONF:
        flags.append("$LDFLAGS")
    is_plain = links and all(
        _is_driver(flow, i, _PLAIN_DRIVER.pattern) and not _has_outside_flags(flow, i)
        for i in links
    )
    has_toolkit = _own_folder(mention) or any(map(_TOOLKIT_FOLDER.search, flags))
    compiler = {languages.MAKE: "$(CC)", languages.AUTOCONF: "$CC"}.get(language, "cc")
    start = _spelled(driver, language) if driver else f"{compiler} -shared"
    command = " ".join([start, "-o /dev/null", *flags[:_MAX_FOLDERS]])
    return Probe(command, bool(driver or has_toolkit or is_plain))


def _toolkit_driver(flow: Flow, links: list[Item]) -> str | None:
    """The start of a link command that adds the toolkit's folder by itself, as nvcc does."""
    for item in links:
        # A command that holds the link itself would have to expand the probe's own result.
        if _is_driver(flow, item, r".*nvToolsExt.*"):
            continue
        command = item.word.command
        if item.word.source.language == languages.MAKE and re.match(
            f"{OPEN}\\w+{CLOSE}[^/]", command
        ):
            command = f"$(patsubst @%,%,{command})"  # A variable may put a recipe's `@` in front.
        if _is_driver(flow, item, r".*nvcc\S*"):
            return f"{command} -shared -x c /dev/null"
        # The variable that holds the option is right for each compiler, unless it holds the link.
        options = [
            value if word in (each.word for each in links) else word.text
            for word in item.word.statement.words
            for value in flow.values(word)
            if _ADDS_TOOLKIT.fullmatch(value)
        ]
        # A command such as `echo` or `test` may be given the options too.
        may_compile = options and OPEN in item.word.command
        if may_compile or _is_driver(flow, item, _OWN_PATHS_DRIVER):
            return " ".join([command, *options[:1], "-shared"])
    return None


def _spelled(text: str, language: str) -> str:
    return REFERENCE.sub(r"$(\1)" if language == languages.MAKE else r"$\1", text)


def _is_driver(flow: Flow, item: Item, pattern: str) -> bool:
    values = flow.values(item.word, item.word.command)
    return any(re.fullmatch(pattern, value, re.I) for value in values)


def _has_outside_flags(flow: Flow, item: Item) -> bool:
    """Whether the link takes a variable from the user, which may hold the library's folder."""
    values = (value for word in item.word.statement.words[1:] for value in flow.values(word))
    return any(OPEN in value and re.search(r"(?i)ld|lib|\?", value) for value in values)


def meson_probe(flow: Flow, mention: Mention) -> str | None:
    """A call that looks for the legacy library without requiring it."""
    word, code = mention.word, mention.word.source.derive(code_of)
    if word.command == "find_library":
        opening = code.rindex("(", 0, word.start)
        head = re.search(
            r"(?:\w+\.get_compiler\([^()]*\)|\w+)\.find_library\s*$",
            code[word.statement.start : opening],
        )
        arguments = code[opening : closing(code, opening)]
        arguments = " ".join(
            re.sub(
                r",\s*(?:required|has_headers)\s*:(?:[^,(\[]|\([^()]*\)|\[[^][]*\])+", "", arguments
            ).split()
        )
        return head and f"{head[0]}{arguments.rstrip(', ')}, required: false)".replace("( ", "(")
    text = "".join(each.text for each in flow.files.related(word.source))
    project = re.search(r"project\s*\([^)]*?'(c|cpp|fortran|cuda)'", text)
    folders = [f"'{w.text[2:]}'" for w in _folder_words(flow, mention, "-L") if w.text[2:3] == "/"]
    for search in (i.word for i in flow.uses(word) if i.word.command == "find_library"):
        if (own := _meson_folders(search, word)) is None:
            return None
        folders += own
    dirs = f", dirs: [{', '.join(folders)}]" * bool(folders)
    return (
        project
        and f"meson.get_compiler('{project[1]}').find_library('nvToolsExt'{dirs}, required: false)"
    )


def _meson_folders(search: Word, name: Word) -> list[str] | None:
    """The `dirs` of a lookup that is given the name. None if they are unknown where the name is."""
    code = search.source.derive(code_of)
    pattern = re.compile(r"\bdirs\s*:\s*((?:[^,()\[\]]|\([^()]*\)|\[[^][]*\])+)")
    if not (dirs := pattern.search(code, search.start, search.statement.end)):
        return []
    words = (w for w in search.statement.words if dirs.start() <= w.start < dirs.end())
    above = name.source.derive(code_of)[: name.statement.start]
    variables = (each for word in words for each in REFERENCE.findall(word.text))
    is_known = all(re.search(rf"(?m)^{re.escape(each)}\s*=", above) for each in variables)
    return [" ".join(dirs[1].split())] if is_known else None
