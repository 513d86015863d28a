"""Tells the old form of a call from the one that CUDA 13 wants."""

import re

from codemods.syntax.cpp.lexer import code_of, flatten

from .declarations import Declarations, names_in
from .table import OLD_BATCH_ARGUMENTS, RUNTIME
from .uses import Use, Uses


def is_old_form(uses: Uses, use: Use) -> bool:
    """True where the name is not called, too."""
    removal, arguments = use.removal, use.arguments
    if arguments is None:
        return True
    batch = OLD_BATCH_ARGUMENTS.get(re.sub("^cu(?:da)?", "", removal.name))
    if batch or not removal.parameters:
        return batch in (None, len(arguments))
    texts = [use.source.derive(code_of)[start:end] for start, end in arguments]
    if has_unknown_count(uses, use):
        return True
    if not removal.fewest <= len(texts) <= len(removal.parameters):
        return False
    given = dict(zip(removal.parameters, texts, strict=False))
    if removal.name.endswith("UpdateCaptureDependencies"):
        return given["count"] not in ("NULL", "nullptr")
    return "Location(" not in removal.new or not _is_location(uses, use, given["device"])


def has_unknown_count(uses: Uses, use: Use) -> bool:
    """Whether a pack, a macro or an `#if` on something else than a version adds arguments."""
    code = use.source.derive(code_of)
    texts = [code[start:end] for start, end in use.arguments or ()]
    if any("#" in text for text in texts):
        return not re.search(r"(?i)#.*(?:_ver|version|13|cuda)", "\n".join(texts))
    for text in texts:
        macros = uses.guards.definitions(use.source, text.partition("(")[0].strip())
        is_list = any("," in flatten(macro.body) for _, macro in macros)
        if is_list or "__VA_ARGS__" in text or text.endswith("..."):
            return True
    return False


def _is_location(uses: Uses, use: Use, text: str) -> bool:
    """C++ has had these overloads since CUDA 12.2."""
    struct = "cudaMemLocation" if use.removal.library is RUNTIME else "CUmemLocation"
    if re.search(r"\{\s*\.|\{.*,", text, re.S) or struct in text or "LocationType" in text:
        return True
    if not uses.graph.reaches_text(use.source, re.compile(struct)):
        return False
    verdict = uses.tree.shared(Declarations).has_type(use.source, use.start, text, struct)
    if verdict is None and names_in(text):
        return "loc" in text.lower()  # A function that is out of sight may make it.
    return verdict or _has_twin(use, text, struct)


def _has_twin(use: Use, name: str, struct: str) -> bool:
    """Whether the variable is an `int` in one branch of an `#if`, and a location in the other."""
    twins = rf"{struct}\s+{re.escape(name)}\b(?:(?!#\s*endif).)*#\s*else"
    near = use.source.text[max(0, use.start - 2000) : use.start]
    return bool(re.search(twins, near, re.S))
