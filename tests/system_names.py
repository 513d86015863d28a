"""Derives the names that NVTX3's system headers declare: `python -m tests.system_names`."""

import os
import re
import subprocess
from importlib.metadata import distribution
from textwrap import fill

from codemods.analysis.system_names import INNER, LOCAL
from tests.helpers import ROOT

TABLE = ROOT / "codemods" / "analysis" / "system_names.txt"
# The legacy header included these too, so their names were never free.
BASELINE = "#include <stddef.h>\n#include <stdint.h>\n"


def system_headers():
    """The system headers that NVTX3 includes on Linux, in the versions that the tests have."""
    found = set()
    for package in ("nvidia-nvtx-cu12", "nvidia-nvtx"):
        for file in distribution(package).files:
            if file.match("nvtx3/nvtxDetail/nvtxImpl.h"):
                found.update(re.findall(r"#include <([a-z/]+\.h)>", file.read_text()))
    return sorted(h for h in found if not h.startswith(("android", "windows")))


def _gcc(text, *flags):
    command = ["gcc", "-D_GNU_SOURCE", "-xc", "-", *flags]
    return subprocess.run(
        command, input=text, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}
    )


def names_in(prelude):
    """The macros, and the other names that the compiler refuses to see declared again."""
    macros = set(re.findall(r"#define ([A-Za-z]\w*)", _gcc(prelude, "-E", "-dM").stdout))
    words = set(re.findall(r"\b[A-Za-z]\w*", _gcc(prelude, "-E", "-P").stdout)) - macros
    words = sorted(words)
    lines = "".join(f"enum {word} {{ {word} }};\n" for word in words)
    errors = _gcc(f'{prelude}#line 1 "names"\n{lines}', "-fsyntax-only").stderr
    refused = re.findall(r"names:(\d+):\d+: error: .*(?:redecl|wrong kind|redefin)", errors)
    return macros, {words[int(line) - 1] for line in refused}


def _nvtx_headers():
    for package in ("nvidia-nvtx-cu12", "nvidia-nvtx"):
        files = distribution(package).files
        yield next(file for file in files if file.match("include/nvtx3/nvToolsExt.h")).locate()


def inner_declarations():
    """The macros and the other names that only NVTX3's inline code has."""
    macros, others = set(), set()
    for header in _nvtx_headers():
        include = f'#include "{header}"\n'
        full, bare = names_in(include), names_in(f"#define NVTX_NO_IMPL\n{include}")
        macros |= full[0] - bare[0]
        others |= full[1] - bare[1]
    # No project has a name that ends in NVTX3's version, and there are hundreds of those.
    own = re.compile(r"(?i)nvtx\w*(?<!_v3)")
    return [sorted(filter(own.fullmatch, names)) for names in (macros, others)]


def inner_names():
    """The names in NVTX3's inline code, which a macro of the same name would break."""
    names = set()
    for header in _nvtx_headers():
        words = []
        for flags in ((), ("-DNVTX_NO_IMPL",)):
            parts = _gcc(f'#include "{header}"\n', "-E", *flags).stdout.split("\n# ")
            own = (part.partition("\n")[2] for part in parts if "nvtx3" in part.partition("\n")[0])
            words.append(
                set(re.findall(r"\b[A-Za-z]\w*", re.sub(r'".*"|#pragma.*', "", "".join(own))))
            )
        names |= words[0] - words[1]
    # Projects redefine these only to the same effect. `static` is defined away in tests.
    keywords = "break case default else for if inline return sizeof switch volatile while"
    return sorted(name for name in names - set(keywords.split()) if "nvtx" not in name.lower())


def table():
    """For each header, its macros and then its other names."""
    known = set().union(*names_in(BASELINE))
    return {
        header: [sorted(names - known) for names in names_in(f"#include <{header}>\n")]
        for header in system_headers()
    }


def main():
    paragraphs = table() | {INNER: inner_declarations(), LOCAL: [[], inner_names()]}
    blocks = [
        fill(" ".join([header, *(f"#{name}" for name in macros), *others]), 100)
        for header, (macros, others) in paragraphs.items()
    ]
    TABLE.write_text("\n\n".join(blocks) + "\n")


if __name__ == "__main__":
    main()
