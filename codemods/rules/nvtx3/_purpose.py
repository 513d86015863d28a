"""Tells the uses of a legacy name that no build depends on."""

import re

from codemods.analysis.nvtx.mentions import Mention
from codemods.analysis.nvtx.names import LEGACY, LIBRARY, Form
from codemods.build.model import Item, Role
from codemods.model import languages
from codemods.model.regex import regex

_BY_ROLE = {
    Role.PRINTED: "a message",
    Role.NAME: "a name of the project's own",
    Role.TARGET: "a name of the project's own",
    Role.FILTERED: "it is only filtered out",
    Role.PACKAGED: "a packaging list",
    Role.LINK_PATH: "a folder",
    Role.INCLUDE_PATH: "a folder",
}
# These come from the name of a variable or a command, and `-l` says more than that name does.
NO_PLACE_FOR_FLAG = (Role.PACKAGED, Role.LINK_PATH, Role.INCLUDE_PATH)
# It matches from the `s` of a substitution to a place in its replacement.
_REPLACEMENT = regex(r"\bs([/|#,@:!])((?:\\.|(?!\1)[^\\])*)\1(?:\\.|(?!\1)[^\\])*\Z")
_TEXT_LANGUAGES = (languages.OTHER_BUILD, languages.FOREIGN, languages.TEXT)
_SENTENCE = regex(r"(?:(?<![\w/$.-])[A-Za-z]{2,}[,:.]? ){3}")
_LINK_LINE = regex(
    r"(?<![\w-])-[lLo]|\b(?:nvcc|g?cc|CXX|NVCC|CC|FC|LD)\b|[gc]\+\+|(?i:link|ld_?flags)"
)


def harmless_purpose(mention: Mention, item: Item) -> str | None:
    """Why the mention needs nothing on account of this use. None if it may."""
    if mention.form is Form.TARGET and item.role in (Role.NAME, Role.PACKAGED):
        return None  # CMake stops at a target that does not exist, whatever is done with it.
    if item.word.command == "find_cuda_helper_libs":
        return "a lookup that may fail, since the readers of its variable are migrated"
    if mention.form is Form.FLAG and (item.role in NO_PLACE_FOR_FLAG or _is_put_in_by_sed(item)):
        return None
    if item.role in _BY_ROLE and not (item.role is Role.NAME and mention.form is Form.FILE):
        return _BY_ROLE[item.role]
    word = mention.word
    line = word.source.text[word.statement.start : word.statement.end]
    if item.role is Role.COPIED and not _is_copied_by_build(item):
        return _BY_ROLE[Role.PACKAGED]
    if word.source.language in _TEXT_LANGUAGES:
        return _in_text(mention, item, line)
    is_lost = item.role in (Role.UNKNOWN, Role.ARGUMENT) and mention.form is not Form.FLAG
    if is_lost and word.is_in_line and _SENTENCE.search(line) and not _LINK_LINE.search(line):
        return _BY_ROLE[Role.PRINTED]
    return None


def is_shipped(item: Item) -> bool:
    return item.role in (Role.PACKAGED, Role.COPIED)


def _is_put_in_by_sed(item: Item) -> bool:
    """Whether an editor adds the flag to a file that lacks it, rather than taking it out."""
    word = item.word
    line = word.source.text[word.statement.start : word.start]
    if item.role is not Role.FILTERED or not re.search(r"\b(?:sed|perl)\b", line):
        return False
    variable = item.route[-2].variable if item.route[1:] else "nvToolsExt"
    end = word.start + max(word.written.find(variable), 0)
    found = _REPLACEMENT.search(word.source.text, max(word.statement.start, end - 500), end)
    return bool(found and not LEGACY.search(found[2]))


def may_be_loaded(mention: Mention) -> bool:
    """Whether text of an unknown syntax names the library's file outside any link line."""
    word = mention.word
    is_file = mention.form is Form.FILE or word.text.lower().endswith(".dll")
    if not is_file or word.source.language not in _TEXT_LANGUAGES or not word.is_in_line:
        return False
    line = word.source.text[word.statement.start : word.statement.end].replace(word.written, "")
    is_argument = re.search(r"""\(\s*["']\Z""", word.source.text[word.statement.start : word.start])
    return bool(is_argument or re.search(r"(?i)load|dlopen", line)) and not _LINK_LINE.search(line)


def _is_copied_by_build(item: Item) -> bool:
    word = item.word
    if word.source.language == languages.MAKE:
        return not re.search(r"install|dist|pack|stage|deploy|release|bundle|wheel", word.target)
    if word.source.language == languages.SHELL:
        # The copy may get another name, under which the script then links it.
        copies = re.findall(r"\blib([\w-]+)\.", " ".join(w.text for w in word.statement.words))
        is_linked = any(f"-l{name}" in word.source.text for name in (LIBRARY, *copies))
        return is_linked and bool(re.search(r"\s-o\s", word.source.text))
    return True


def _in_text(mention: Mention, item: Item, line: str) -> str | None:
    """Text of an unknown syntax may as well be prose or data, so a link has to show itself."""
    word = mention.word
    if word.source.path.endswith(".ipynb") and not _is_in_code_cell(word.source.text[: word.start]):
        return "a notebook's text or output"
    if not word.is_in_line or item.role in (Role.PROBED, Role.FORCED_INCLUDE, Role.DEFINITION):
        return None
    others = line.replace(word.written, "")
    if mention.form is Form.FLAG:
        is_prose = _SENTENCE.search(others) and not _LINK_LINE.search(others.replace("link", ""))
        return "prose" if is_prose else None
    if word.source.language == languages.TEXT and not _SENTENCE.search(others):
        return None  # The build reads this file.
    above = word.source.text[max(0, word.statement.start - 200) : word.statement.start]
    key = re.findall(r"([\w-]+)\W*[:=]\s*[\[(]?\s*\n", above)[-1:]
    is_used = _LINK_LINE.search(" ".join([others, *key])) or re.search(
        r"(?i)load|dlopen|import|ccall|\bfor\b.*\bdo\b", others
    )
    is_prose = _SENTENCE.search(others) and not re.search(r"\bdo\b|\s-[lLo]", others)
    is_bound = word.source.language == languages.FOREIGN and (
        mention.form is not Form.NAME or '"nvToolsExt"' in line or "nvtxRange" in word.source.text
    )
    return None if (is_used or is_bound) and not is_prose else "it is only listed or described"


def _is_in_code_cell(before: str) -> bool:
    keys = re.findall(r'"cell_type":\s*"\w+"|"(?:source|outputs)":', before)
    kinds = [key for key in keys if "cell_type" in key]
    return bool(kinds) and "code" in kinds[-1] and "source" in keys[-1]
