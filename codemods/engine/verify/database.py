"""Reads `compile_commands.json`, and turns its commands into ones that only check."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codemods.model.errors import MigrationError

_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc")
# Options that write somewhere, or that read what was compiled from the old text.
_DROPPED_WITH_VALUE = (
    *("-o", "--output-file", "-MF", "-MT", "-MQ", "-MJ", "--dependency-output", "-odir"),
    *("--output-directory", "--keep-dir", "-keep-dir", "--serialize-diagnostics", "-include-pch"),
    *("-dependency-file", "-dumpdir", "-aux-info", "--dependency-target-name"),
)
_DROPPED = re.compile(
    r"-o(?!pen|bjc|pt).+|-MM?D?|-MP|-M[FTQJ].+|-Wp,-M.*|--?save-temps.*|--?keep|--?keep-dir=.*|-Winvalid-pch"
    r"|--generate-(?:nonsystem-)?dependencies.*|-ftime-trace.*|-fdump-.*|--output-file=.*|--coverage"
    r"|-ftest-coverage|-fstack-usage|-gsplit-dwarf|-f(?:diagnostics-color|color-diagnostics).*"
)
_PATH_OPTIONS = (
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "--include-path",
    "--pre-include",
    "--sysroot",
    "-isysroot",
    "-I",
)


class Unit(NamedTuple):
    path: str  # absolute, without links in its folder
    directory: str
    arguments: tuple[str, ...]

    @property
    def is_nvcc(self) -> bool:
        return "nvcc" in os.path.basename(self.arguments[0])

    @property
    def forced_includes(self) -> list[str]:
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return [_real(self.directory, b) for a, b in pairs if a in ("-include", "--pre-include")]


def _real(directory: str, path: str) -> str:
    return os.path.realpath(os.path.join(directory, path))


def _split(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def read_units(build_dir: str) -> list[Unit]:
    path = (
        build_dir if os.path.isfile(build_dir) else os.path.join(build_dir, "compile_commands.json")
    )
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            entries = json.load(file)
        units = []
        for entry in entries:
            directory = _real(os.path.dirname(path), entry["directory"])
            arguments = list(_expand(entry.get("arguments") or _split(entry["command"]), directory))
            while os.path.basename(arguments[0]) in _LAUNCHERS:
                del arguments[0]
            units.append(Unit(_real(directory, entry["file"]), directory, tuple(arguments)))
    except OSError as error:
        hint = "CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        raise MigrationError(f"cannot read {error.filename}: {error.strerror}; {hint}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise MigrationError(f"{path} is not a compile database: {error!r}") from error
    return list(dict.fromkeys(units))


def _expand(arguments: list[str], directory: str) -> Iterator[str]:
    """Response files hold include paths, which must be redirected too."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument.startswith("@") or argument in ("--options-file", "-optf"):
            name = argument[1:] if argument.startswith("@") else next(remaining, "")
            with open(os.path.join(directory, name), errors="surrogateescape") as file:
                yield from _expand(_split(file.read()), directory)
        else:
            yield argument


def checking_command(unit: Unit, redirect: Callable[[str], str], scratch: str) -> list[str]:
    """The unit's command, reading through `redirect` and writing only below `scratch`."""

    def moved(path: str) -> str:
        location = _real(unit.directory, path)
        return redirect(location) if os.path.exists(location) else path

    compiler, *rest = unit.arguments
    command = [os.path.join(unit.directory, compiler) if os.path.dirname(compiler) else compiler]
    remaining = iter(
        argument for argument in rest if argument != "-Xclang" or "-include-pch" not in rest
    )
    for argument in remaining:
        option = next((each for each in _PATH_OPTIONS if argument.startswith(each)), None)
        if argument in _DROPPED_WITH_VALUE:
            next(remaining, None)
        elif _DROPPED.fullmatch(argument):
            continue
        elif option == argument:
            command += [argument, moved(next(remaining, ""))]
        elif option:
            value = argument[len(option) :].removeprefix("=")
            values = value.split(",") if unit.is_nvcc else [value]
            command.append(argument[: -len(value)] + ",".join(map(moved, values)))
        else:
            is_file = not argument.startswith("-") and os.path.isfile(
                _real(unit.directory, argument)
            )
            command.append(moved(argument) if is_file else argument)
    command += ["-MD", "-MF", os.path.join(scratch, "unit.d")]
    # nvcc cannot stop after the syntax.
    return [
        *command,
        *(["-o", os.path.join(scratch, "unit.o")] if unit.is_nvcc else ["-fsyntax-only"]),
    ]
