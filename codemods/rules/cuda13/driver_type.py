"""Name the types of the driver's functions with their version, as CUDA 13 requires.

`cudaTypedefs.h` no longer has names such as `PFN_cuInit`. Those for tensor maps have only ever had
one version, which is written in their place. For any other, the version has to match the function
that you load, so it is reported. A project's own type of such a name stays.

Example, with `--select cuda13`:

    main.cc:
     #include <cudaTypedefs.h>

    -PFN_cuTensorMapEncodeTiled encode;
    +PFN_cuTensorMapEncodeTiled_v12000 encode;
"""

import re
from collections.abc import Iterator

from codemods.analysis.cuda13.table import DRIVER_TYPE_VERSIONS
from codemods.analysis.cuda13.uses import Uses
from codemods.model.change import Result
from codemods.model.languages import CPP
from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.lexer import code_of

_NAME = regex(r"\bPFN_(?:cu[A-Z][A-Za-z\d]*\b|\s*##\s*\w+\b(?!\s*##))")
_OWN = regex(r"(?:define\s+|using\s+|typedef\b[^;]*?[\s*])(PFN_(?:cu\w+|\s*##\s*\w+))\s*[ )=;]")
_HEADER = regex(r"cuda\w*Typedefs\.h")


def check(tree: Tree) -> Iterator[Result]:
    uses = tree.shared(Uses)
    files = [source for source in tree.find(["PFN_"], [CPP]) if _NAME.search(source.text)]
    own = {_plain(name) for source in files for name in _OWN.findall(source.derive(code_of))}

    def in_file(source: Source) -> Iterator[Result]:
        has_header, reported = uses.graph.reaches_text(source, _HEADER), False
        for match in _NAME.finditer(source.derive(code_of)):
            name, start = match[0], match.start()
            if _plain(name) in own or not uses.guards.is_exposed(source, start):
                continue
            if version := DRIVER_TYPE_VERSIONS.get(name):
                edit = source.insert(match.end(), f"_v{version}")
                yield source.change(start, f"{name} is now {name}_v{version}", [edit])
            elif has_header and not reported:
                reported = True
                yield source.finding(
                    start,
                    f"CUDA 13 removed {name} and the other names without a version; in this file, "
                    "add the version from cudaTypedefs.h that you load, as in PFN_cuInit_v2000",
                )

    for source in files:
        yield from guarded(in_file)(source)


def _plain(name: str) -> str:
    """All the names that macros paste together count as one."""
    return re.sub(r"\s*##.*", "", name, flags=re.S)
