"""Rewrites CMake's `find_library` of the legacy library."""

import re

from codemods.analysis.cmake_project import DL_LIBS
from codemods.analysis.nvtx.mentions import Mention, mentions_in
from codemods.analysis.nvtx.names import INTEROP, as_interop, names_legacy
from codemods.analysis.nvtx.usage import Want
from codemods.build.flow import Flow
from codemods.build.model import REFERENCE, Item, Role, Statement, Word, reference
from codemods.model.languages import CMAKE, CPP, language_of
from codemods.model.source import Source
from codemods.model.tree import Tree
from codemods.syntax.lists import remove_element

from ._choice import if_found
from ._libraries import Libraries
from ._outcome import EITHER, ONLY_DL, WHERE_PRESENT, Outcome, Rewrite, Stays
from ._probes import toolkit_folders


def find_library(tree: Tree, libraries: Libraries, mention: Mention, items: list[Item]) -> Outcome:
    """The lookup goes if its result is only linked. Otherwise it finds either library."""
    flow, word = tree.shared(Flow), mention.word
    names = [
        w for w in word.statement.words if w.variable == word.variable and names_legacy(w.written)
    ]
    if "#" in word.variable:  # The name is a function's argument, and must stay one argument.
        return libraries.either(mention, items)
    if word != names[-1]:
        return Stays("one of several names that a lookup tries")
    found = [
        use for item in items if item.role is Role.SEARCHED for use in flow.uses_of_result(item)
    ]
    wants = libraries.need(word).wants
    if (
        word.role is Role.SEARCHED
        and word.command != "find_path"
        and Want.LIBRARY not in wants
        and _is_only_linked(flow, word, found)
        and not _is_tested_by_template(tree, word.variable)
    ):
        if Want.LEGACY_WHERE_PRESENT in wants:
            return _made_optional(flow, word)
        return _dropped(flow, libraries, word)
    # A name that a variable holds stays as it is, and the lookup that reads it gets the other.
    lookups = [item.word for item in items if item.role is Role.SEARCHED]
    if len(lookups) > 1 or (lookups[0] != word and not REFERENCE.fullmatch(lookups[0].text)):
        return libraries.either(mention, items)
    rewrite = _widened(lookups[0])
    if not libraries.need(word).wants_dl:
        return rewrite
    more = {}
    for reader in dict.fromkeys(map(_first_reader, found)):
        uses = flow.uses(reader)
        is_linked = all(u.role in (Role.LIBRARY, Role.PRINTED) and not u.is_in_line for u in uses)
        if is_linked and REFERENCE.fullmatch(reader.text) and reader.command != "message":
            more[reader] = libraries.dl_beside(reader, uses, DL_LIBS)
    return rewrite._replace(
        words={**rewrite.words, **{w: [w.written, *dl] for w, dl in more.items() if dl}}
    )


def _first_reader(use: Item) -> Word:
    """The word that takes the lookup's result."""
    search = next(index for index, word in enumerate(use.route) if word.role is Role.SEARCHED)
    return use.route[search + 1]


def _is_listed(use: Item) -> bool:
    is_whole = use.text == use.route[0].text and not use.is_in_line
    return use.role is Role.LIBRARY and is_whole and use.word.role is not Role.STORED


def _is_only_linked(flow: Flow, search: Word, found: list[Item]) -> bool:
    """A Find module's result is part of its interface, whatever the project does with it."""
    if re.search(r"(?:^|/)Find[^/]*$", search.source.path) or not any(map(_is_listed, found)):
        return False
    readers = flow.readers(search)
    setters = {
        each.statement for reader in readers for each in flow.setters(reader, search.variable)
    }
    return (
        all(_is_listed(use) or _is_announcement(use.route[1:2]) for use in found)
        and all(r.text == reference(search.variable) or _is_announcement((r,)) for r in readers)
        and all(s is search.statement or s.source.language != CMAKE for s in setters)
    )


def _is_tested_by_template(tree: Tree, variable: str) -> bool:
    """Whether `configure_file` may turn the variable into a macro or a value in the code."""
    name = re.escape(variable)
    use = re.compile(rf"cmakedefine(?:01)?\s+{name}\b|@{name}@|\$\{{{name}\}}")
    return any(use.search(source.text) for source in tree.shared(_code_templates))


def _code_templates(tree: Tree) -> list[Source]:
    paths = (p for p in tree.paths if p.endswith((".in", ".cmake")) and language_of(p) == CPP)
    return list(filter(None, map(tree.read, paths)))


def _is_announcement(readers: tuple[Word, ...]) -> bool:
    """Whether the reader is part of a message that prints nothing but the result."""
    return any(
        word.command == "message"
        and sum(len(REFERENCE.findall(each.text)) for each in word.statement.words) == 1
        for word in readers
    )


def _dropped(flow: Flow, libraries: Libraries, search: Word) -> Rewrite:
    readers = flow.readers(search)
    links = [reader for reader in readers if reader.command != "message"]
    gone = [search.statement, *(reader.statement for reader in readers if reader not in links)]
    gone += _markers(flow, search)
    words = {link: libraries.dl_beside(link, flow.uses(link), DL_LIBS) for link in links}
    touched = [*links, *(word for statement in gone for word in statement.words)]
    claims = [mention.place for word in touched for mention in mentions_in(word)]
    return Rewrite(ONLY_DL, words, deleted=gone, claims=claims)


def _markers(flow: Flow, search: Word) -> list[Statement]:
    pattern = re.compile(rf"(?i:mark_as_advanced)\s*\(\s*{re.escape(search.variable)}\s*\)")
    return flow.statements_with(pattern, [search.source])


def _made_optional(flow: Flow, search: Word) -> Rewrite:
    links = [reader for reader in flow.readers(search) if reader.command != "message"]
    words = {link: [if_found(search.variable), DL_LIBS] for link in links}
    required = [word for word in search.statement.words if word.text == "REQUIRED"]
    return Rewrite(WHERE_PRESENT, {**words, **{word: [] for word in required}})


def _widened(name: Word) -> Rewrite:
    """The short form takes one name and then folders, so it needs its keywords spelled out."""
    words = name.statement.words
    if name.command not in ("find_library", "find_path", "find_file"):
        return Rewrite(EITHER, {name: [name.written, INTEROP]})
    other = INTEROP if name.command == "find_library" else as_interop(name.written)
    source, before = name.source, [word for word in words if word.start < name.start]
    is_quoted = source.text[name.end] == '"'
    after = next((word for word in words if word.start > name.start), None)
    has_names = any(word.text == "NAMES" for word in before)
    paths = " PATHS" * bool(not has_names and after and after.role is not Role.NAME)
    edits = [source.insert(name.end + is_quoted, f" {other}{paths}")]
    if before[-1].text == "NAME":
        edits.append(source.insert(before[-1].end, "S"))
    elif not has_names:
        first = next(word for word in words if word.role is Role.SEARCHED)
        edits.append(source.insert(first.start - (source.text[first.start - 1] == '"'), "NAMES "))
    return Rewrite(EITHER, toolkit_folders(name), edits)


def preset(tree: Tree, mention: Mention) -> Outcome | None:
    """A preset that gives a lookup its result. The lookup now finds a library, or is gone."""
    flow, word = tree.shared(Flow), mention.word
    setters = (
        each for reader in flow.readers(word) for each in flow.setters(reader, word.variable)
    )
    is_looked_up = word.variable.startswith("CUDA_") or any(
        s.role is Role.SEARCHED for s in setters
    )
    entry = re.compile(r'"\w+"\s*:\s*"[^"]*"').search(
        word.source.text, word.statement.start, word.statement.end
    )
    if not is_looked_up or not entry:
        return None
    edits = [remove_element(word.source, *entry.span())]
    comma = re.search(r",\s*\Z", word.source.text[: entry.start()])
    if comma and "\n" in comma[0] and word.source.text[entry.end() :].lstrip().startswith("}"):
        edits.append(word.source.edit(comma.start(), comma.start() + 1))
    claims = [each.place for w in word.statement.words for each in mentions_in(w)]
    return Rewrite(
        "CUDA 12.9 removed this file, so let CMake look for the library", edits=edits, claims=claims
    )
