"""Reads `compile_commands.json`, and turns its commands into ones that only check."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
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
    r"|-emit-pch|-ftest-coverage|-fstack-usage|-gsplit-dwarf|-f(?:diagnostics-color|color-diagnostics).*"
)
# Each hands the next argument on to another stage, so the two stay or go together.
_FORWARDERS = ("-Xclang", "-Xcompiler", "--compiler-options", "-Xpreprocessor")
_WITH_PLAIN_VALUE = ("-x", "-D", "-U", "-arch", "-target")
_FORCED_INCLUDES = ("-include", "--pre-include", "-imacros")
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
        return [_real(self.directory, b) for a, b in pairs if a in _FORCED_INCLUDES]


def _real(directory: str, path: str) -> str:
    return os.path.realpath(os.path.join(directory, path))


def _split(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def find_database(build_dir: str) -> str:
    """Projects often link it into their root, and the build folder is where it really is."""
    is_file = os.path.isfile(build_dir)
    return os.path.realpath(
        build_dir if is_file else os.path.join(build_dir, "compile_commands.json")
    )


def read_units(path: str) -> list[Unit]:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            entries = json.load(file)
        if not isinstance(entries, list):
            raise TypeError("it holds no list")
        units = []
        for entry in entries:
            directory = _real(os.path.dirname(path), entry["directory"])
            given = entry.get("arguments") or _split(entry["command"])
            arguments = list(_unwrapped(_expand(given, directory)))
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
            if os.path.isfile(path := os.path.join(directory, name)):
                with open(path, errors="surrogateescape") as file:
                    yield from _expand(_split(file.read()), directory)
            elif not name.endswith(".modmap"):  # CMake writes these only during the build
                yield from [argument] if argument.startswith("@") else [argument, name]
        else:
            yield argument


def _unwrapped(arguments: Iterable[str]) -> Iterator[str]:
    """CMake spells a precompiled header `-Xclang -include -Xclang FILE`."""
    remaining = iter(arguments)
    for argument in remaining:
        if argument != "-Xclang":
            yield argument
        elif (value := next(remaining, "")) in ("-include", "-include-pch"):
            yield from (value, next((each for each in remaining if each != "-Xclang"), ""))
        else:
            yield from (argument, value)


def checking_command(unit: Unit, redirect: Callable[[str], str], scratch: str) -> list[str]:
    """The unit's command, reading through `redirect` and writing only below `scratch`."""

    def moved(path: str) -> str:
        location = _real(unit.directory, path)
        # A folder may exist only after the migration, and a forced include only on the search path.
        exists = os.path.exists(location) or os.path.exists(redirect(location))
        return redirect(location) if exists else path

    compiler, *rest = unit.arguments
    if re.fullmatch(r"(?i)(?:clang-)?cl(?:\.exe)?", os.path.basename(compiler)):
        raise MigrationError(
            f"--verify knows the options of gcc, clang and nvcc, not of {compiler}"
        )
    command = [os.path.join(unit.directory, compiler) if os.path.dirname(compiler) else compiler]
    remaining = iter(rest)
    for argument in remaining:
        option = next((each for each in _PATH_OPTIONS if argument.startswith(each)), None)
        if argument in _DROPPED_WITH_VALUE:
            next(remaining, None)
        elif _DROPPED.fullmatch(argument) or (argument == "-c" and not unit.is_nvcc):
            continue
        elif argument in _FORWARDERS:
            value = next(remaining, "")
            command += [] if _DROPPED.fullmatch(value) else [argument, value]
        elif argument in _WITH_PLAIN_VALUE:
            command += [argument, next(remaining, "")]
        elif option:
            value = next(remaining, "") if option == argument else argument[len(option) :]
            head = option + "=" * value.startswith("=")
            values = (
                value.removeprefix("=").split(",") if unit.is_nvcc else [value.removeprefix("=")]
            )
            value = ",".join(map(moved, values))
            command += [option, value] if option == argument else [head + value]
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
