"""Turns a unit's compile command into one that only checks, and that reads the shadow's text."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from codemods.model.errors import MigrationError
from codemods.model.languages import is_unit
from codemods.model.regex import regex

from .database import FORCED_INCLUDES, Unit

# Options that write somewhere, that link, or that read what was compiled from the old text.
_DROPPED_WITH_VALUE = (
    *("-o", "--output-file", "-MF", "-MT", "-MQ", "-MJ", "--dependency-output", "-odir"),
    *("--output-directory", "--keep-dir", "-keep-dir", "--serialize-diagnostics", "-include-pch"),
    *("-dependency-file", "-dumpdir", "-aux-info", "--dependency-target-name"),
    *("-L", "-l", "-Xlinker", "--linker-options"),
)
_DROPPED = regex(
    r"-o(?!pen|bjc|pt).+|--output-(?:file|directory)=.*|--?save-temps.*|--?keep(?:-dir=.*)?"
    r"|-MM?D?|-MP|-M[FTQJ].+|-Wp,-M.*|--generate-(?:nonsystem-)?dependencies.*|-fdeps-.*"
    r"|-Winvalid-pch|-emit-pch|-fmodule-output.*|-ftime-trace.*|-fdump-.*|-gsplit-dwarf"
    r"|--coverage|-ftest-coverage|-fstack-usage|-f(?:diagnostics-color|color-diagnostics).*"
)
# Options that say how far to go, or that only a link uses. clang warns of unused ones.
_STAGE = regex(r"-c|-[lL].+|-Wl,.*|-shared|-rdynamic")
_NVCC_STAGE = regex(r"-c|--compile|--?(?:shared|link|lib|run)|-dlink|--device-link")
# nvcc links unless one of these tells it where to stop.
_NVCC_PHASE = regex(
    r"-d[cw]|--device-[cw]|--?(?:cuda|cubin|ptx|fatbin|optix-ir|ltoir)|-E|--preprocess"
)
_HOST_OPTIONS = ("-Xcompiler", "--compiler-options")
# Each is followed by a value that is no option of the compiler's, so the two stay or go together.
_WITH_VALUE = regex(r"-X\w+|--\w+-options|-mllvm|-[xDU]|-arch|-target")
_PATH_OPTIONS = (
    *("-isystem", "-iquote", "-idirafter", "--include-path", "--system-include"),
    *("--sysroot", "-isysroot", "-I", *FORCED_INCLUDES),
)
_ABSOLUTE_PATH = regex(r"""(^-[\w-]+|^|[=,"<]|[, ]-[\w-]+)(/[^,">]*?)(?=$|[,">]| -)""")
_LINKER_INPUT = regex(r".*\.(?:o|obj|a|lib|so(?:\.\d+)*)")


def checking_command(unit: Unit, redirect: Callable[[str], str], scratch: str) -> list[str]:
    """The unit's command, reading through `redirect` and writing only below `scratch`."""
    compiler, *rest = unit.arguments
    if re.fullmatch(r"(?i)(?:clang-)?cl(?:\.exe)?", os.path.basename(compiler)):
        raise MigrationError(
            f"--verify knows the options of gcc, clang and nvcc, not of {compiler}"
        )
    command = [os.path.join(unit.directory, compiler) if os.path.dirname(compiler) else compiler]
    command += _Rewriter(unit, redirect).rewritten(rest)
    command += ["-MD", "-MF", os.path.join(scratch, "unit.d")]
    if not unit.is_nvcc:
        return [*command, "-fsyntax-only"]
    # nvcc cannot stop after the syntax, so it compiles into the scratch folder.
    phase = [] if any(map(_NVCC_PHASE.fullmatch, rest)) else ["-c"]
    return [*command, *phase, "-o", os.path.join(scratch, "unit.o")]


class _Rewriter:
    def __init__(self, unit: Unit, redirect: Callable[[str], str]) -> None:
        self._unit = unit
        self._redirect = redirect

    def rewritten(self, arguments: Iterable[str]) -> Iterator[str]:
        remaining = iter(arguments)
        for argument in remaining:
            yield from self._one(argument, remaining)

    def _one(self, argument: str, remaining: Iterator[str]) -> list[str]:
        """What stands for the argument, and for its value if that is the next of `remaining`."""
        name, equals, value = argument.partition("=")
        if argument in _DROPPED_WITH_VALUE:
            next(remaining, None)
            return []
        if self._is_dropped(argument):
            return []
        if name in _HOST_OPTIONS:
            value = self._host_options(value if equals else next(remaining, ""))
            return [name, value] if value else []
        if _WITH_VALUE.fullmatch(argument):
            value = next(remaining, "")
            return [] if _DROPPED.fullmatch(value) else [argument, self._with_paths_moved(value)]
        if argument in _PATH_OPTIONS:
            return [argument, self._paths_moved(next(remaining, ""))]
        if option := next((each for each in _PATH_OPTIONS if argument.startswith(each)), None):
            head = option + "=" * (name == option and bool(equals))
            return [head + self._paths_moved(argument[len(head) :])]
        if self._is_file(argument):
            return [self._moved(argument)]
        return [self._with_paths_moved(argument)]

    def _host_options(self, value: str) -> str:
        """nvcc hands the host compiler a list, whose words end at commas and spaces."""
        words = re.split(r"(?<!\\),", value)
        kept = (word for word in words if not _DROPPED.fullmatch(word))
        return ",".join(self._with_paths_moved(word, is_for_shell=True) for word in kept)

    def _is_file(self, argument: str) -> bool:
        return not argument.startswith("-") and os.path.isfile(self._unit.locate(argument))

    def _is_dropped(self, argument: str) -> bool:
        if argument.startswith("-"):
            stage = _NVCC_STAGE if self._unit.is_nvcc else _STAGE
            return bool(_DROPPED.fullmatch(argument) or stage.fullmatch(argument))
        # A command that also links may name objects, and other units that have their own entries.
        if not (is_unit(os.path.basename(argument)) or _LINKER_INPUT.fullmatch(argument)):
            return False
        own, named = self._unit.path, map(self._unit.locate, self._unit.arguments)
        return self._unit.locate(argument) != own and own in named

    def _paths_moved(self, value: str) -> str:
        return ",".join(map(self._moved, value.split(",") if self._unit.is_nvcc else [value]))

    def _moved(self, path: str) -> str:
        location = self._unit.locate(path)
        # A folder may exist only after the migration, and a forced include only on the search path.
        exists = os.path.exists(location) or os.path.exists(self._redirect(location))
        return self._redirect(location) if exists else path

    def _with_paths_moved(self, text: str, is_for_shell: bool = False) -> str:
        """For options that are not known. A relative path in them is right as it stands."""

        def moved(match: re.Match[str]) -> str:
            location = self._unit.locate(match[2])
            target = self._redirect(location)
            quote = '"' * (is_for_shell and " " in target and not match[1].endswith('"'))
            return match[0] if target == location else f"{match[1]}{quote}{target}{quote}"

        return _ABSOLUTE_PATH.sub(moved, text)
