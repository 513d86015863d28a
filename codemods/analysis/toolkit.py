"""What CUDA toolkits have, and what a preprocessor test says on each."""

import re
from typing import NamedTuple

from codemods.model.regex import regex
from codemods.syntax.cpp.conditionals import Branch
from codemods.syntax.logic import COMPARISONS, Judge, all_hold, reaches

LAST_WITH_V2 = (12, 8)
WITH_BOTH = ((10, 0), LAST_WITH_V2)
WITHOUT_V2 = ((12, 9), (13, 0))
_TWINS = {
    name.lower(): name
    for name in (f"nvToolsExt{part}.h" for part in ("", "Cuda", "CudaRt", "OpenCL", "Sync"))
}
VERSION_MACRO = r"CUDART_VERSION|CUDA_VERSION|__CUDACC_VER_M(?:AJ|IN)OR__|__CUDA_API_VER_M\w+"
# The libraries that have versions of their own, in CUDA 12.8, 12.9 and 13.0.
_LIBRARY_VERSIONS = {
    name: dict(zip((LAST_WITH_V2, *WITHOUT_V2), values, strict=True))
    for names, values in {
        "CUB_VERSION THRUST_VERSION": (200700, 200802, 300001),
        "CCCL_VERSION": (2007000, 2008002, 3000001),
        "CUB_MAJOR_VERSION THRUST_MAJOR_VERSION CCCL_MAJOR_VERSION": (2, 2, 3),
        "CUFFT_VERSION": (11303, 11401, 12000),
        "CUFFT_VER_MAJOR": (11, 11, 12),
    }.items()
    for name in names.split()
}
WINDOWS_MACRO = r"_?_?WIN(?:32|64)_?_?|_MSC_VER|_WINDOWS"
UNIX_MACRO = r"__linux_?_?|__unix_?_?|__GNUC__"
# Not CHIP, not HIP on NVIDIA's platform, and not a switch that turns ROCm off.
ROCM_MACRO = (
    r"\b(?!\w*(?:NVIDIA|NVCC|(?<![A-Z])NO_|WITHOUT|DISABLE))"
    r"\w*(?:ROCM|(?<![CSW])HIP(?![A-BD-Z]))\w*"
)
_BUILD_OPERATORS = {
    **{"LESS": "<", "GREATER": ">", "EQUAL": "==", "LESS_EQUAL": "<=", "GREATER_EQUAL": ">="},
    **{"lt": "<", "gt": ">", "eq": "==", "le": "<=", "ge": ">=", "ne": "!="},
}
_BUILD_TEST = regex(
    r"(?P<name>(?i:(?:cuda|nvcc)[\w.]*?(?:ver|major|minor)\w*))[\"')}]*\s+"
    r"(?P<operator>(?:VERSION_)?(?:LESS|GREATER)(?:_EQUAL)?|(?:VERSION_)?EQUAL|-[lg][te]|-eq|-ne"
    r"|\\?[<>]=?|[=!]=)\s+[\"']?(?P<number>\d[\d.]*)[\"']?(?:\Z|\s*(?:\)|&& echo [^0\s]))"
)
# A number from here on holds the minor version too, as 129 and 12090 do.
_SMALLEST_PACKED_VERSION = 100


def legacy_name(path: str) -> str | None:
    """The file name of a legacy header, in lower case."""
    folder, _, name = path.lower().rpartition("/")
    is_legacy = re.fullmatch(r"nvtoolsext\w*\.h", name) and not folder.endswith("nvtx3")
    return name if is_legacy else None


def v3_twin(path: str) -> str | None:
    folder, slash, name = path.rpartition("/")
    twin = _TWINS.get(name.lower())
    return twin and f"{folder}{slash}nvtx3/{twin}"


def is_v3(path: str) -> bool:
    return "/nvtx3/" in f"/{path.lower()}" or path.endswith("nvtx3.hpp")


def tested_macro(test: str) -> str | None:
    """`X`, for the tests `defined(X)`, `defined X` and `X`."""
    match = re.fullmatch(r"defined\s*\(\s*(\w+)\s*\)|(?:defined\s+)?([A-Za-z_]\w*)", test)
    return match and (match[1] or match[2])


def probed_header(test: str) -> str | None:
    match = re.fullmatch(r'__has_include\s*\(\s*[<"](.*)[>"]\s*\)', test)
    return match and match[1]


class Toolkit(NamedTuple):
    version: tuple[int, int]
    is_windows: bool | None = None

    def judge(self, test: str) -> bool | None:
        if header := probed_header(test):
            if legacy_name(header):
                return self.version <= LAST_WITH_V2
            is_late = header.endswith(".hpp") and self.version <= LAST_WITH_V2
            return True if is_v3(header) and not is_late else None
        if macro := tested_macro(test):
            is_version = re.fullmatch(VERSION_MACRO, macro) or macro in _LIBRARY_VERSIONS
            if macro == "__has_include" or is_version:
                return True
            if re.fullmatch(ROCM_MACRO, macro):
                return False
            if self.is_windows is not None and re.fullmatch(f"{WINDOWS_MACRO}|{UNIX_MACRO}", macro):
                return self.is_windows == bool(re.fullmatch(WINDOWS_MACRO, macro))
            return None
        sides = re.fullmatch(r"(.+?)\s*([<>=!]=|[<>])\s*(.+)", test)
        left, right = (self._number(sides[1]), self._number(sides[3])) if sides else (None, None)
        return None if not sides or None in (left, right) else COMPARISONS[sides[2]](left, right)

    def judge_build(self, test: str) -> bool | None:
        """The same for a comparison of the toolkit's version in a build file."""
        if not (match := _BUILD_TEST.search(test)):
            return None
        wanted = tuple(int(part) for part in match["number"].split(".") if part)
        name = match["name"].upper()
        own: tuple[int, ...] = self.version
        if "MAJOR" in name or "MINOR" in name:
            own = own[:1] if "MAJOR" in name else own[1:]
        elif wanted[0] >= _SMALLEST_PACKED_VERSION:
            scale = 10 ** (len(str(wanted[0])) - len(str(own[0])))
            own = (own[0] * scale + own[1] * max(scale // 100, 1), 0)
        operator = re.sub(r"^(?:VERSION_|-)|\\", "", match["operator"])
        compare = COMPARISONS[_BUILD_OPERATORS.get(operator, operator)]
        return compare((*own, 0, 0)[:3], (*wanted, 0, 0)[:3])

    def _number(self, text: str) -> int | None:
        """The value of a sum of products, such as `MAJOR * 100 + MINOR`."""
        major, minor = self.version
        total = 0
        for term in text.replace("(", "").replace(")", "").split("+"):
            product = 1
            for factor in map(str.strip, term.split("*")):
                if re.fullmatch(VERSION_MACRO, factor):
                    whole = major * 1000 + minor * 10
                    product *= major if "MAJOR" in factor else minor if "MINOR" in factor else whole
                elif self.version in _LIBRARY_VERSIONS.get(factor, ()):
                    product *= _LIBRARY_VERSIONS[factor][self.version]
                elif re.fullmatch(r"[0-9]{1,9}[uUlL]*", factor):
                    product *= int(factor.rstrip("uUlL"))
                else:
                    return None
            total += product
        return total


def is_taken(branches: list[Branch], judge: Judge) -> bool | None:
    return all_hold(
        [reaches([e.condition for e in b.earlier], b.condition, judge) for b in branches]
    )


def tests_of(branches: list[Branch]) -> str:
    return " ".join(each.condition for branch in branches for each in (*branch.earlier, branch))
