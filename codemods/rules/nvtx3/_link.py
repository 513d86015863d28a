"""One place where a build asks for the legacy library."""

import re
from typing import NamedTuple

from codemods.model.change import Edit, Place

# The library as one word of a link line, and its Windows form.
UNIX_LIBRARY = r"-l[ \t]?nvToolsExt|-l:libnvToolsExt\.so[.\d]*"
LIBRARY_FILE = r"libnvToolsExt(?:\.(?:so[.\d]*\*?|a|dylib)|\$\{CMAKE_SHARED_LIBRARY_SUFFIX\})"
WINDOWS_LIBRARY = r"(?i:nvToolsExt(?:32|64)_1(?:\.lib)?)"
# The library with an ending that is computed, or is none of the above.
ODD_LIBRARY = r"(?:-l|lib)?nvToolsExt(?:(?:32|64|_)?(?:\$|\.lib\b)|(?:32|64)\b)|libnvToolsExt(?=\")"
_PATH = r"""(?:\$\([^()\s]*\)|\$\{[^{}\s]*\}|[^\s"'=,;()\[\]]){0,300}?"""
WORD = re.compile(
    rf"(?:(?<![^\s\"'=,;(\[])|(?<=\w:[-+]))(?:(?P<unix>{UNIX_LIBRARY})|(?P<file>{_PATH}{LIBRARY_FILE})"
    rf"|(?P<windows>(?:-l|{_PATH}[/\\])?{WINDOWS_LIBRARY})|(?P<name>nvToolsExt)"
    r"|(?P<header>nvToolsExt\w*\.h))(?![^\s\"',;)\]}\\`|&>])"
)
HEADER = r"(?<!nvtx3/)\bnvToolsExt(?:Cuda|CudaRt|OpenCL|Sync)?\.h\b"
# A test in a build file that shows that its author knows of NVTX3.
KNOWS_V3 = r"(?i)nvtx_?v?[23]|legacy_?nvtx|nvtx_?legacy"

LOAD_REMEDY = "CUDA 12.9 removed this library; load libnvtx3interop.so.1 where it is missing"
PACKAGE_REMEDY = "CUDA 12.9 removed what this looks for; look for nvtx3/nvToolsExt.h, and link dl"
INTEROP_REMEDY = (
    "link nvtx3interop from CUDA 12.9 on, or on any toolkit add one C file that defines "
    "NVTX_EXPORT_API and then includes <nvtx3/nvToolsExt.h>, and link dl"
)


class Link(NamedTuple):
    place: Place
    edits: tuple[Edit, ...] = ()  # stop linking it
    # Link it only where it exists. Empty if that is so already, and None if it cannot be written.
    conditional: tuple[Edit, ...] | None = None
    is_guess: bool = False  # `conditional` has to guess where the library would be
    problem: str = ""  # why it cannot be edited at all, and what to do
    subject: str = ""  # the text that names what it links
    is_windows: bool = False
    is_fallback: bool = False  # already taken only where NVTX3 is not
    is_for_library: bool = True  # and not a search for the header
