r"""Route the calls whose arguments changed through a macro that chooses by version.

That is `cudaMemPrefetchAsync`, `cudaMemAdvise`, `cuCtxCreate`, and the calls that gained an
argument for a graph's edge data. Each argument is evaluated once, and the macro returns the call's
error. Three files of one build or more share the macros in a new header.

Example, with `--select cuda13`:

    main.cc:
     #include <cuda.h>

    +/* CUDA 13 changed the arguments of these calls. */
    +#if defined(CUDA_VERSION) && CUDA_VERSION >= 13000
    +#define compatCuCtxCreate(context, flags, device) \
    +  cuCtxCreate(context, NULL, flags, device)
    +#else
    +#define compatCuCtxCreate cuCtxCreate
    +#endif
    +
     CUresult open(CUcontext* context, CUdevice device) {
    -  return cuCtxCreate(context, 0, device);
    +  return compatCuCtxCreate(context, 0, device);
     }
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.calls import has_unknown_count, is_old_form
from codemods.analysis.cuda13.table import Kind, Removal
from codemods.analysis.cuda13.uses import Use, Uses, is_declared_at
from codemods.model.change import Edit, Finding, Result
from codemods.model.languages import CPP
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import code_of, occurrences
from codemods.syntax.cpp.macros import macro_at

from ._helpers import Helpers, Need, once

# C89 has no `inline`, but every compiler for CUDA has `__inline`.
_LOCATION = """\
static __inline {struct} {name}(int device) {{
  {struct} location;
  location.type = device == {cpu} ? {host} : {device};
  location.id = device == {cpu} ? 0 : device;
  return location;
}}"""
_LOCATIONS = {
    "compatLocation": {
        "struct": "struct cudaMemLocation",
        "cpu": "cudaCpuDeviceId",
        "host": "cudaMemLocationTypeHost",
        "device": "cudaMemLocationTypeDevice",
    },
    "compatCuLocation": {
        "struct": "CUmemLocation",
        "cpu": "CU_DEVICE_CPU",
        "host": "CU_MEM_LOCATION_TYPE_HOST",
        "device": "CU_MEM_LOCATION_TYPE_DEVICE",
    },
}
_DIRECTIVE = regex(r"\s*#\s*(?:define|undef|ifn?def)\s+")


def check(tree: Tree) -> Iterator[Result]:
    uses, needs = tree.shared(Uses), []
    for use in uses.of_kind(Kind.CALL):
        if not is_old_form(uses, use):
            continue
        if (edits := _edits(tree, use)) is None:
            yield _finding(use)
        else:
            needs.append(_need(use, edits))
    yield from Helpers(tree, "CUDA 13 changed the arguments of these calls.", "compat").changes(
        needs
    )


def _macro_name(removal: Removal) -> str:
    return "compat" + re.sub("^cu", "Cu", removal.name.removeprefix("cuda"))


def _need(use: Use, edits: list[Edit]) -> Need:
    removal, macro = use.removal, _macro_name(use.removal)
    new = [f"#define {macro}({', '.join(removal.parameters)}) \\\n  {removal.new}"]
    for name, words in _LOCATIONS.items():
        if name in removal.new:
            guard = re.sub("(?=[A-Z])", "_", name).upper()
            new.insert(0, once(guard, _LOCATION.format(name=name, **words)))
    rename = use.source.edit(use.start, use.end, macro)
    message = f"CUDA 13 changed the arguments of {removal.name}; {macro} passes those of either"
    return Need(use, message, tuple(new), (f"#define {macro} {removal.name}",), (rename, *edits))


def _edits(tree: Tree, use: Use) -> list[Edit] | None:
    """What makes the arguments fit a macro. None where the function itself is needed."""
    if use.arguments is not None:
        return None if is_declared_at(use.source, use.start, use.end) else _fitted(tree, use)
    macro = macro_at(use.source, use.start)
    if not macro or macro.parameters or macro.body.strip() != use.removal.name:
        return None
    # The project's own name for the call becomes a macro with parameters too.
    edits: list[Edit] = []
    for source in tree.find([macro.name], [CPP]):
        for start in occurrences(source.derive(code_of), macro.name):
            if _DIRECTIVE.fullmatch(source.text, source.line_start(start), start):
                continue
            call = use._replace(source=source, start=start, end=start + len(macro.name))
            if call.arguments is None or (fitted := _fitted(tree, call)) is None:
                return None
            edits += fitted
    return edits


def _fitted(tree: Tree, use: Use) -> list[Edit] | None:
    """A macro has no default arguments, and takes a comma in `<>` or `{}` for a separator."""
    source, arguments = use.source, use.arguments or []
    code, edits = source.derive(code_of), list[Edit]()
    if has_unknown_count(tree.shared(Uses), use):
        return None
    for start, end in arguments:
        text = code[start:end]
        if "#" in text:
            return None
        while (flat := re.sub(r"\([^()]*\)", "", text)) != text:
            text = flat
        if "," in text:
            edits += (source.insert(start, "("), source.insert(end, ")"))
    missing = len(use.removal.parameters) - len(arguments)
    return [*edits, source.insert(arguments[-1][1], ", 0" * missing)] if missing > 0 else edits


def _finding(use: Use) -> Finding:
    old = f"{use.removal.name}({', '.join(use.removal.parameters)})"
    new = re.sub(r"compat\w*Location\(device\)", "location", use.removal.new)
    return use.source.finding(
        use.start,
        f"in CUDA 13, {old} is {new}, and this is no plain call; call it through a function of "
        f"your own that tests {use.removal.library.macro}",
    )
