"""Which language a file is in."""

import codecs
import re
from functools import lru_cache

CPP = "c++"
CMAKE = "cmake"
MAKE = "make"
SHELL = "shell"
AUTOCONF = "autoconf"
MESON = "meson"
MSBUILD = "msbuild"
PYTHON = "python"
STARLARK = "starlark"
FORTRAN = "fortran"
# Another language that may call C functions, such as Rust or Cython.
FOREIGN = "foreign"
# Text that may hold a link line or an include, in a syntax that is not understood.
OTHER_BUILD = "other build"
# A document, or text that shows no language.
TEXT = "text"
BINARY = "binary"

WORD_LANGUAGES = (MAKE, SHELL, AUTOCONF, MESON)
PYTHON_LANGUAGES = (PYTHON, STARLARK)
BUILD_LANGUAGES = (CMAKE, *WORD_LANGUAGES, MSBUILD, *PYTHON_LANGUAGES)

UNIT_SUFFIXES = ("c", "cc", "cpp", "cxx", "c++", "cu", "hip", "m", "mm", "cppm", "ixx")
HEADER_SUFFIXES = (
    *("h", "hh", "hpp", "hxx", "h++", "cuh", "hu"),
    *("inl", "inc", "ipp", "tcc", "tpp", "txx", "icc", "cuinl"),
)
FORTRAN_SUFFIXES = ("f", "for", "f77", "f90", "f95", "f03", "f08", "fpp", "fypp", "ftn", "cuf")
SUFFIXES = {
    CPP: UNIT_SUFFIXES + HEADER_SUFFIXES,
    CMAKE: ("cmake",),
    MAKE: ("mk", "mak", "make", "am", "makefile", "pro", "pri", "pc"),
    SHELL: ("sh", "bash", "zsh", "ksh", "slurm", "sbatch"),
    AUTOCONF: ("ac", "m4"),
    MSBUILD: ("vcxproj", "props", "targets"),
    PYTHON: ("py",),
    STARLARK: ("bzl", "bazel", "build"),
    FORTRAN: FORTRAN_SUFFIXES,
    FOREIGN: ("rs", "go", "jl", "cs", "pyx", "pxd", "pxi", "zig", "nim", "hs", "java", "swift"),
    OTHER_BUILD: ("bat", "cmd", "ps1", "yml", "yaml", "toml", "cfg", "gn", "gni", "gyp", "lua"),
}
NAMES = {
    "cmakelists.txt": CMAKE,
    "meson.build": MESON,
    "meson.options": MESON,
    "meson_options.txt": MESON,
    "configure": None,  # its text says whether it is generated
    "configure.in": AUTOCONF,
    "build": STARLARK,
    "workspace": STARLARK,
    "buck": STARLARK,
    "dockerfile": OTHER_BUILD,
    "sconstruct": PYTHON,
    "sconscript": PYTHON,
}
MAKE_STEMS = ("makefile", "gnumakefile", "make", "makevars", "makedefs")
TEMPLATE_SUFFIXES = (".in", ".tpl")
_PROSE_SUFFIXES = ("md", "rst", "txt", "html", "patch", "diff", "log", "orig", "rej")
# Documents, records and generated files, which may quote a link line but never need a change.
_NO_BUILD = (
    r"(?:readme|change(?:s|log)|news|history|install|todo|notice|licen[cs]e|copying)"
    r"|config\.status|compile_commands\.json|.*\.(?:"
    + "|".join(_PROSE_SUFFIXES)
    + r"|tex|adoc|org|dox|markdown|mdx|out|err|ninja|d|csv|svg|js|[qr]md"
    r"|bak|old|save|prehip|ii)|.*~"
)
_LINK_FLAG = rb"""-l(?<=[\s"'=,]-l)\w\w"""
_INCLUDE = rb'(?m)^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*[<"]'
_MAKE_ASSIGNMENT = (
    rb"""(?m)^[ \t]*\w+(?:[ \t]*[:?]=|[ \t]+\+?=)(?:.*\\\r?\n){0,99}?[^"'\n]*?""" + _LINK_FLAG
)
_MAKE_VARIABLE = rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*[A-Z_]\w*[ \t]*[:?+]?=(?!.*,[ \t\r]*$)"
_SHELL_BLOCK = rb"(?m)^[ \t]*(?:fi|esac)[ \t\r]*$"
_C_LINE = rb"(?m)^#(?:include|define)\b|^[^#\t\n].*;[ \t\r]*$"
_BY_SUFFIX = {suffix: language for language, group in SUFFIXES.items() for suffix in group}
# These suffixes mean the same whatever stands before them.
_BY_SUFFIX_ALONE = {f".{s}": _BY_SUFFIX[s] for s in _BY_SUFFIX.keys() - {"inc", "build", "cmake"}}


def _plain_name(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    is_template = name.endswith((*TEMPLATE_SUFFIXES, ".h.cmake")) and name not in NAMES
    return name.rpartition(".")[0] if is_template else name


def language_of(path: str) -> str | None:
    return _BY_SUFFIX_ALONE.get(path[path.rfind(".") :]) or _language_of_name(path)


@lru_cache(maxsize=2**16)
def _language_of_name(path: str, first_bytes: bytes = b"") -> str | None:
    """A name without a suffix is decided by the `#!` line in `first_bytes`."""
    name = _plain_name(path)
    _, dot, suffix = name.rpartition(".")
    is_script = not dot and re.match(rb"#![^\n]*\b(?:ba|z|k|da)?sh\b", first_bytes)
    if name in NAMES:
        return SHELL if is_script and NAMES[name] else NAMES[name]
    language = _BY_SUFFIX.get(suffix) if dot else None
    is_make = name.partition(".")[0] in MAKE_STEMS or name.startswith("makefile")
    if is_make and (not language or suffix == "inc") and suffix not in _PROSE_SUFFIXES:
        return MAKE
    is_variant = name.startswith("cmakelists") and "txt" in name.split(".")
    if not language and is_variant and may_be_linking(name.replace(".txt", "")):
        return CMAKE  # One for each machine may be kept, as CMakeLists.txt.summit is.
    if not language and name.startswith("build.") and "BUILD." in path and may_be_linking(path):
        return STARLARK  # Bazel projects name their templates BUILD.cuda and the like.
    return SHELL if is_script else language


def language_by_name(path: str) -> str | None:
    """The language, if no text could say otherwise."""
    is_plain = "." in path.rpartition("/")[2] and not path.endswith(".inc")
    return language_of(path) if is_plain else None


def language_of_text(path: str, data: bytes) -> str:
    return _language_of_text(path, data) or (BINARY if b"\0" in data else TEXT)


def _language_of_text(path: str, data: bytes) -> str | None:
    """Make and C++ include files of any name. Their link lines and includes show them."""
    language = _language_of_name(path, data[:128]) if data.startswith(b"#!") else language_of(path)
    if not language and re.match(rb"#![^\n]*\bpython", data):
        return PYTHON
    if path.endswith(".inc") and re.search(_MAKE_VARIABLE, data) and not re.search(_C_LINE, data):
        return MAKE
    if language or not may_be_linking(path) or b"\0" in data:
        return language
    if b"\n+++ " in data and b"\n@@ -" in data:  # a patch
        return None
    if not re.search(_LINK_FLAG, data):
        if b"include" not in data or not re.search(_INCLUDE, data):
            return OTHER_BUILD if b"nvtoolsext" in data.lower() else None
        if re.search(r"(?:^|/)[A-Z_]+$", path):  # a document, such as USAGE
            return None
        # A script, a template or another language only embeds C++.
        is_script = re.match(rb"(?:\xef\xbb\xbf)?#!", data)
        return CPP if _has_header_name(path) and not is_script else OTHER_BUILD
    return _language_with_link(path, data)


def _language_with_link(path: str, data: bytes) -> str:
    if _plain_name(path) == "configure":
        return SHELL if _language_of_name("", data[:128]) else OTHER_BUILD
    data = data.removeprefix(codecs.BOM_UTF8)
    if re.search(_SHELL_BLOCK, data) and not re.search(rb"(?m)^#!|^\S.*:.*\n\t", data):
        return SHELL  # A file that a script sources needs no `#!` line.
    if re.search(rb"(?m)^#!|^#include|^\[\w|;[ \t\r]*$", data):  # a script, C or a config file
        return OTHER_BUILD
    return MAKE if re.search(_MAKE_ASSIGNMENT, data) else OTHER_BUILD


def may_be_linking(path: str) -> bool:
    return not re.fullmatch(_NO_BUILD, _plain_name(path), re.S)


def may_be_cpp(path: str) -> bool:
    """Whether the name promises C++, or is one that a header may have."""
    language = language_of(path)
    return language == CPP or (not language and _has_header_name(path))


def _has_header_name(path: str) -> bool:
    stem = _plain_name(path).removesuffix(".def")
    return bool(stem) and "." not in stem


@lru_cache(maxsize=2**16)
def is_unit(path: str) -> bool:
    """Whether the file is compiled on its own."""
    return "." in path and _plain_name(path).rpartition(".")[2] in UNIT_SUFFIXES


def is_header(path: str) -> bool:
    return language_of(path) == CPP and not is_unit(path)


def is_compiled(path: str) -> bool:
    """Whether the file is a unit of C, C++, CUDA or Fortran."""
    language = language_of(path)
    return language == FORTRAN or (language == CPP and is_unit(path))
