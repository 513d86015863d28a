"""The names of the legacy NVTX, and what each spelling of them refers to."""

import re
from enum import Enum, auto

from codemods.model.change import Group, Topic
from codemods.model.regex import regex
from codemods.model.source import Source

# This finds any mention of the legacy header or library, but not `nvtx3/nvToolsExt.h`.
LEGACY = regex(r"(?i)nvtoolsext(?<!nvtx3[/\\]nvtoolsext)(?!_path)")
LIBRARY = "nvToolsExt"
INTEROP = "nvtx3interop"
CMAKE_VARIABLE = "CUDA_nvToolsExt_LIBRARY"  # CMake's own modules put the library in it.
NAMES_INTEROP = regex(r"nvtx3_?interop")
API_FUNCTION = (
    r"nvtx(?:Domain)?(?:Range(?:Push|Start)(?:A|W|Ex)|Range(?:Pop|End)|Mark(?:A|W|Ex)|Destroy"
    r"|(?:Name[A-Z]\w+|Create|RegisterString)[AW]|Resource(?:Create|Destroy)|SyncUser\w+)\b"
)


class Form(Enum):
    HEADER = auto()  # nvToolsExt.h
    TARGET = auto()  # CUDA::nvToolsExt
    VARIABLE = auto()  # CUDA_nvToolsExt_LIBRARY, which CMake's own modules set
    CACHE = auto()  # ac_cv_lib_nvToolsExt_main, which autoconf sets
    WINDOWS = auto()  # nvToolsExt64_1.lib
    FLAG = auto()  # -lnvToolsExt
    FILE = auto()  # libnvToolsExt.so
    BUNDLED = auto()  # libnvToolsExt-847d78f2.so.1, a copy that a wheel brings along
    PACKAGE = auto()  # nvToolsExt-12.2
    FOLDER = auto()  # NvToolsExt/include
    PIECE = auto()  # nvToolsExt${BITS}, whose ending is computed
    NAME = auto()  # nvToolsExt
    OWN = auto()  # HAVE_NVTOOLSEXT, a name of the project's own


# Each pattern is matched where `nvToolsExt` starts. The first that fits decides.
_FORMS = [
    (regex(pattern), form)
    for pattern, form in [
        (r"(?<=ac_cv_lib_)|(?<=ac_cv_header_)", Form.CACHE),
        (r"(?:(?<![\w-])|(?<=-include)|(?<=[-/]FI))(?i:nvtoolsext\w*\.h)\b(?!\.)", Form.HEADER),
        (r"(?<=CUDA::)nvToolsExt\b", Form.TARGET),
        (r"(?<=CUDA_)(?<!\wCUDA_)nvToolsExt_LIBRARY\b", Form.VARIABLE),
        (r"(?i)nvtoolsext(?:(?:32|64|\$\(\w+\))_1\b|(?:32|64)?\.(?:lib|dll)\b|64\b)", Form.WINDOWS),
        (r"(?<=lib)nvToolsExt-[\da-f*]+\.so|(?<=torch/lib/lib)", Form.BUNDLED),
        (r"(?<=\blib)nvToolsExt(?:\*|\.(?:so|a|dylib|\d|\*)|\$\{CMAKE_\w+_SUFFIX\})", Form.FILE),
        (r"(?i)(?<!-l)nvtoolsext[/\\](?![n\"])|(?<=[/\\])nvtoolsext(?![\w.$-])", Form.FOLDER),
        (
            r"(?:(?<!\w)|(?<=-l)|(?<=\blib))nvToolsExt(?:32|64|_)?(?:\$|\{|%[sd(]|_python_)",
            Form.PIECE,
        ),
        (r"(?<=-l)nvToolsExt(?![\w.-])", Form.FLAG),
        (r"(?<![\w-])nvToolsExt-[\d$]", Form.PACKAGE),
        (r"(?:(?<![\w.@-])(?<!::)|(?<=\blib))nvToolsExt(?![\w-]|\.\w|::)", Form.NAME),
    ]
]
_BARE = {f" {LIBRARY}{end}" for end in " \n)"}


def form_at(text: str, offset: int) -> Form:
    if text[offset - 1 : offset + len(LIBRARY) + 1] in _BARE:  # This spares compiling the patterns.
        return Form.NAME
    return next((form for pattern, form in _FORMS if pattern.match(text, offset)), Form.OWN)


def names_legacy(text: str) -> bool:
    """Whether the text names the toolkit's legacy header or library, and not something like it."""
    forms = (form_at(text, match.start()) for match in LEGACY.finditer(text))
    return any(form not in (Form.OWN, Form.FOLDER, Form.BUNDLED) for form in forms)


def as_interop(file: str) -> str:
    """The name or path of the legacy library, made into that of its successor."""
    file = re.sub(r"(?i)nvToolsExt(?:(?:32|64)(?:_1)?)?(?![\w/\\])", INTEROP, file)
    return re.sub(r"(?<=\.so\.1)\.0\.0", "", file)


def is_part_of_nvtx(source: Source) -> bool:
    """Whether the file is a copy of one of NVTX's own headers, or stands in for one."""
    return bool(re.search(r"(?i)(?:^|/)(?:nvtx3/|nvtx3\.hpp$|nvtoolsext\w*\.h$)", source.path))


def group_of(path: str) -> Group:
    """The changes to how this file comes by NVTX, and to the links that serve it."""
    return Group(Topic.NVTX, path)
