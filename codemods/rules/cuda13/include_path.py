"""Add `include/cccl`, where CUDA 13 keeps Thrust, CUB and libcu++, for the host compiler.

nvcc finds the folder by itself. It is added beside the toolkit's include path, in the builds that
compile a C++ file with one of those headers. Older toolkits have no such folder, which does no
harm.

Example, with `--select cuda13`:

    Makefile:
     main.o: main.cc
    -   $(CXX) -I$(CUDA_HOME)/include -c main.cc
    +   $(CXX) -I$(CUDA_HOME)/include -I$(CUDA_HOME)/include/cccl -c main.cc
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.architectures import is_own_build
from codemods.analysis.cuda13.build_guards import holds_on_13
from codemods.analysis.cuda13.cccl import Cccl
from codemods.build.flags import option_start
from codemods.build.flow import Flow
from codemods.build.model import Item, Role, Word
from codemods.model.change import Change, Result
from codemods.model.languages import CMAKE, MAKE, PYTHON_LANGUAGES, SHELL
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree

_MESSAGE = "CUDA 13 keeps Thrust, CUB and libcu++ in include/cccl, where only nvcc looks"
# A variable that is named for the toolkit, or an absolute path through it.
_TOOLKIT = regex(
    r"(?i)(?:\x01[^\x02]*(?:cuda(?!nn)|nvcc|toolkit|ctk|conda)[^\x02]*(?<!_source_dir)\x02"
    r"|\A(?:-\w+=?)?/.*\bcuda[^/]*)/(?:\.\./|targets/[^/]+/)?include/?\Z"
    r"|\x01(?:CMAKE_)?CUDA(?:_?Toolkit)?_INC(?:LUDE)?(?:_DIR\w*|_PATH)?\x02\Z"
)
_CANDIDATE = regex(r"(?i)include|cuda\w*_inc")
_BROUGHT = regex(r"(?i)cccl|thrust_create_target|(?:CUB|Thrust|libcudacxx)::")
_COMPILES = regex(r"(?i)nvcc|\s-[co]\s")
_BY_NVCC = regex(r"LANGUAGE\s+CUDA|CUDA_SOURCE_PROPERTY_FORMAT")


def check(tree: Tree) -> Iterator[Result]:
    cccl, flow = tree.shared(Cccl), tree.shared(Flow)
    if not cccl.host_units:
        return
    files = list(filter(is_own_build, flow.files.all))
    given = flow.items_with(_BROUGHT, files, Role.INCLUDE_PATH, Role.LIBRARY, Role.UNKNOWN)
    left = cccl.host_units.keys() - {path for item in given for path in cccl.compiled_with(item)}
    paths = flow.items_with(_CANDIDATE, files, Role.INCLUDE_PATH)
    paths = [i for i in paths if _is_toolkits(flow, i) and not _is_for_nvcc(cccl, i.word)]
    targets = flow.items_with(re.compile("CUDA::"), files, Role.LIBRARY)
    for items, write in ((paths, _beside), (targets, _for_target)):
        mended: set[str] = set()
        changes: dict[Change, None] = {}  # Several uses of a variable may lead to one edit.
        for item in (each for each in items if holds_on_13(each.conditions) is not False):
            units = left.intersection(cccl.compiled_with(item))
            # One line for a target is enough, however many of CUDA's libraries it links.
            if units - (mended if write is _for_target else set()) and (change := write(item)):
                mended |= units
                changes[change] = None
        yield from changes
        left -= mended
    if rest := sorted(left - _built_by_nvcc(cccl, flow, files) if left else ()):
        source, offset = cccl.host_units[rest[0]]
        others = f" and {len(rest) - 1} more" * (len(rest) > 1)
        remedy = f"add that folder to the include path of this file{others}"
        yield source.finding(offset, f"{_MESSAGE}; {remedy}")


def _is_for_nvcc(cccl: Cccl, word: Word) -> bool:
    return word.command == "cuda_include_directories" or cccl.runs_nvcc(word.statement)


def _built_by_nvcc(cccl: Cccl, flow: Flow, files: list[Source]) -> set[str]:
    """The C++ files that some rule gives to nvcc, and none to another compiler."""
    by_nvcc, by_host = set[str](), set[str]()
    for source in (each for each in files if cccl.below(flow.files.folders(each))):
        if source.language == CMAKE and _BY_NVCC.search(source.text):
            by_nvcc.update(cccl.below(flow.files.folders(source)))
        recipes = flow.statements_with(_COMPILES, [source] * (source.language in (MAKE, SHELL)))
        for word in (w for each in recipes for w in each.words[:1] if w.role is Role.ARGUMENT):
            units = cccl.compiled_with(Item(word.role, word.text, (word,)))
            if cccl.runs_nvcc(word.statement):
                by_nvcc.update(units)
            elif re.search(r"\s-c\b", source.text[word.start : word.statement.end]):
                by_host.update(units)
    return by_nvcc - by_host


def _is_toolkits(flow: Flow, item: Item) -> bool:
    """A variable with a plain name, such as PREFIX, may hold the toolkit's folder too."""
    word = item.route[0]
    root, slash, _ = word.text.rpartition("/include")
    expanded = [f"{value}/include" for value in flow.values(word, root)] if slash else []
    return any(map(_TOOLKIT.search, (item.text, *expanded)))


def _beside(item: Item) -> Change | None:
    """The folder goes beside the first word that is a flag or one of a list."""
    # As in `$(addprefix -I,$(FOLDERS))`, where a suffix would reach only the last folder.
    is_mapped = any(w.text.startswith("-I") and w.written.startswith("$(") for w in item.route)
    word = next((each for each in item.route if _is_in_list(each, is_mapped)), item.word)
    source, written = word.source, word.written
    folder = written.removesuffix("/") + "/cccl"
    if written.endswith('"'):
        folder = written[:-1].removesuffix("/") + '/cccl"'
    if source.language == CMAKE and _is_exported(word):
        folder = f"$<BUILD_INTERFACE:{folder}>"
    option = source.text[option_start(word) : word.start].strip("\"' \t")
    if option and source.language not in PYTHON_LANGUAGES:
        folder = f"-I{folder}"
    edits = word.statement.rewrite({word: [written, folder]})
    return source.change(word.start, _MESSAGE, edits) if edits else None


def _is_in_list(word: Word, is_mapped: bool) -> bool:
    fellows = [each for each in word.statement.words if each.variable == word.variable]
    is_listed = word.source.language == CMAKE and (word.command == "list" or len(fellows) > 1)
    is_appended = "+=" in word.source.text[word.statement.start : word.start]
    is_listed |= is_mapped and (is_appended or len(fellows) > 1)
    return word.text.startswith(("-I", "-isystem")) or is_listed


def _is_exported(word: Word) -> bool:
    """CMake rejects an imported target whose include folder does not exist."""
    statement = word.source.text[word.statement.start : word.start]
    return bool(re.search("PUBLIC|INTERFACE", statement)) and "$<" not in statement


def _for_target(item: Item) -> Change | None:
    """Older versions of CMake do not put the folder in the toolkit's own targets."""
    word, source = item.word, item.word.source
    if word.command != "target_link_libraries":
        return None
    before = source.text[word.statement.start : word.start]
    target = re.search(r"\(\s*(\S+)", before)
    scope = [*["PUBLIC"], *re.findall(r"\b(PRIVATE|PUBLIC|INTERFACE)\b", before)][-1]
    folder = "${CUDAToolkit_INCLUDE_DIRS}/cccl"
    folder = folder if scope == "PRIVATE" else f'"$<BUILD_INTERFACE:{folder}>"'
    line = f"target_include_directories({target and target[1]} SYSTEM {scope} {folder})"
    edit = source.insert_below(word.statement.end, source.indent_at(word.statement.start) + line)
    return source.change(word.start, _MESSAGE, [edit])
