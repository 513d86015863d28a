"""What each argument of CMake's commands means."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from codemods.build.flags import is_lookup
from codemods.build.model import CLOSE, OPEN, Role
from codemods.model.regex import regex
from codemods.syntax.cmake import Command

# Later arguments of a function count as the last of these.
MAX_ARGUMENTS = 12


class Meaning(NamedTuple):
    role: Role
    variable: str = ""
    target: str = ""
    language: str = ""  # the one language that it is limited to
    prefix: str = ""  # turns a property's value into the flag that it stands for
    is_in_line: bool = False
    is_single: bool = False  # The command takes exactly one argument here.
    is_variable: bool = False  # A bare name here stands for the variable's value.
    keyword: str = ""


_Reader = Callable[[str, list[str]], Iterable[Meaning]]
_NAME = Meaning(Role.NAME)
_KEYWORD = regex(r"[A-Z][A-Z_]+")
_FIND_KEYWORD = regex(r"NAMES\w*|HINTS|PATHS|PATH_SUFFIXES|REQUIRED|NO_\w+|\w+_ROOT_PATH\w*")
_OTHER_FIND_KEYWORDS = ("NAME", "DOC", "ENV", "OPTIONAL", "VALIDATOR", "REGISTRY_VIEW")
_SCOPES = regex(
    r"(?:LINK_)?(?:PUBLIC|PRIVATE|INTERFACE)(?:_LIBRARIES)?|SYSTEM|BEFORE|AFTER|debug|optimized"
    r"|general|STATIC|SHARED|MODULE|OBJECT|IMPORTED|GLOBAL|UNKNOWN|ALIAS|EXCLUDE_FROM_ALL|WIN32"
)
# For a command, a property or a keyword: what its values are.
_LISTS = [
    (r"LINK_DIRECTORIES|LIB\w*_(?:DIRS?|PATHS?)", Meaning(Role.LINK_PATH)),
    (r"INCLUDE(?:S|_DIR\w*)", Meaning(Role.INCLUDE_PATH)),
    (r"ARCHITECTURES", Meaning(Role.ARCHITECTURE)),
    (r"PRECOMPILE_HEADERS", Meaning(Role.FORCED_INCLUDE)),
    (r"IMPORTED_(?:LOCATION|IMPLIB)", Meaning(Role.QUERIED)),
    (r"OPTIONS|FLAGS|STANDARD_LIBRARIES", Meaning(Role.ARGUMENT, is_in_line=True)),
    (r"DEFINITIONS|DEFINES", Meaning(Role.DEFINITION)),
    (r"SOURCES|SRCS|FILES", Meaning(Role.SOURCE)),
    (r"LIB|LINK|DEPEND|DEPS", Meaning(Role.LIBRARY)),
]
_COMPARISONS = ("MATCHES", "STREQUAL", "IN_LIST")


def with_references(text: str) -> str:
    if "$" not in text and "@" not in text:
        return text
    text = re.sub(r"@(\w+)@", rf"{OPEN}\1{CLOSE}", text) if "@" in text else text
    return text.replace("${", OPEN).replace("$ENV{", f"{OPEN}ENV:").replace("}", CLOSE)


@lru_cache(maxsize=8192)
def meaning_of_list(name: str) -> Meaning | None:
    """What a property, a keyword or one of CMake's own variables holds."""
    setting = re.search(r"(?:^|_)(C|CXX|CUDA|Fortran)_(FLAGS\w*|STANDARD|EXTENSIONS)$", name)
    language = setting[1] if setting else ""
    if name.endswith("COMPILE_WARNING_AS_ERROR"):
        return Meaning(Role.DIALECT, prefix="-Werror=")
    if setting and not setting[2].startswith("FLAGS"):
        return Meaning(Role.DIALECT, language=language, prefix=f"{setting[2]}=")
    found = next((meaning for sign, meaning in _LISTS if re.search(sign, name.upper())), None)
    return found and found._replace(language=language)


def meanings_of(command: Command) -> list[Meaning]:
    values = [with_references(value) for value in command.values]
    found = list(_reader_of(command.name)(command.name, values)) if values else []
    return (found + [_NAME] * len(values))[: len(values)]


@lru_cache(maxsize=8192)
def _reader_of(command: str) -> _Reader:
    by_family = (read for name, read in _FAMILIES.items() if re.fullmatch(name, command))
    return _COMMANDS.get(command) or next(by_family, _call)


def _all(role: Role) -> _Reader:
    return lambda _, values: [Meaning(role)] * len(values)


def _stored(variable: str) -> Meaning:
    """CMake reads its own variables itself, so those have a role besides."""
    if variable.startswith("CMAKE_REQUIRED_"):
        return Meaning(Role.PROBED, variable)
    is_builtin = variable.startswith("CMAKE_") or variable == "CUDA_NVCC_FLAGS"
    meaning = meaning_of_list(variable) if is_builtin else None
    return (meaning or Meaning(Role.STORED))._replace(variable=variable)


def _set(_: str, values: list[str]) -> Iterator[Meaning]:
    yield _NAME
    meaning = _stored(values[0])
    for value in values[1:]:
        meaning = Meaning(Role.PRINTED) if value == "CACHE" else meaning
        yield _NAME if value == "PARENT_SCOPE" else meaning


def _list_or_string(_: str, values: list[str]) -> list[Meaning]:
    action, variable = values[0], "".join(values[1:2])
    if action in ("APPEND", "PREPEND", "INSERT", "CONCAT"):
        return [_NAME] * (3 if action == "INSERT" else 2) + [_stored(variable)] * len(values)
    if action == "FIND":
        return [_NAME, Meaning(Role.MATCHED, is_variable=True), Meaning(Role.MATCHED)]
    if "REPLACE" in values[:2]:
        skipped = values.index("REPLACE") + 1
        output = Meaning(Role.STORED, "".join(values[skipped + 2 : skipped + 3]))
        head = [_NAME] * skipped + [Meaning(Role.FILTERED), Meaning(Role.UNKNOWN), _NAME]
        return head + [output] * len(values)
    role = Role.FILTERED if action in ("REMOVE_ITEM", "FILTER") else Role.UNKNOWN
    return [_NAME, _NAME] + [Meaning(role)] * len(values)


def _foreach(_: str, values: list[str]) -> Iterator[Meaning]:
    yield _NAME
    is_variable = False
    for value in values[1:]:
        is_variable = value == "LISTS" or (is_variable and value != "ITEMS")
        is_keyword = value in ("IN", "LISTS", "ITEMS")
        yield _NAME if is_keyword else Meaning(Role.STORED, values[0], is_variable=is_variable)


def _test(_: str, values: list[str]) -> Iterator[Meaning]:
    for before, value, after in zip(["", *values], values, [*values[1:], ""], strict=False):
        is_literal = before in ("TARGET", "EXISTS", "COMMAND", "MATCHES", "STREQUAL")
        role = Role.MATCHED if before in _COMPARISONS or after in _COMPARISONS else Role.TESTED
        is_variable = not is_literal and after != "IN_LIST" and value.isidentifier()
        yield Meaning(role, is_variable=is_variable)


def _find(name: str, values: list[str]) -> Iterator[Meaning]:
    """`find_library` and its kin. Without any keyword, the folders follow the one name."""
    yield _NAME
    searched = meaning = Meaning(Role.SEARCHED, values[0])
    folder = Meaning(Role.LINK_PATH if "library" in name else Role.QUERIED)
    is_short = not any(_FIND_KEYWORD.fullmatch(value) for value in values[1:])
    for index, value in enumerate(values[1:]):
        if _FIND_KEYWORD.fullmatch(value) or value in _OTHER_FIND_KEYWORDS:
            kinds = {"NAMES": searched, "NAME": searched, "DOC": Meaning(Role.PRINTED)}
            meaning = kinds.get(value, folder)
            yield _NAME
        else:
            yield meaning
            meaning = folder if is_short and not index else meaning


def _find_cuda_library(_: str, values: list[str]) -> list[Meaning]:
    """FindCUDA's helper takes a variable, the names as one argument, and a description."""
    return [_NAME, Meaning(Role.SEARCHED, values[0], is_single=True), Meaning(Role.PRINTED)]


def _find_package(_: str, values: list[str]) -> list[Meaning]:
    role = Role.COMPONENT if values[0] == "CUDAToolkit" else Role.UNKNOWN
    return [Meaning(Role.PACKAGE)] + [Meaning(role)] * len(values)


def _check_variables(_: str, values: list[str]) -> list[Meaning]:
    return [_NAME] + [Meaning(Role.TESTED, is_variable=True)] * len(values)


def _target_list(name: str, values: list[str]) -> Iterator[Meaning]:
    is_maker = name.endswith(("add_library", "add_executable"))
    target = values[0] if is_maker or name.startswith("target_") else ""
    meaning = Meaning(Role.SOURCE) if is_maker else meaning_of_list(name) or Meaning(Role.UNKNOWN)
    if name == "add_definitions":
        meaning = Meaning(Role.ARGUMENT, is_in_line=True)
    if "ALIAS" in values:
        meaning = Meaning(Role.LIBRARY)
    if target:
        yield Meaning(Role.TARGET if is_maker else Role.NAME, target=target)
    for value in values[bool(target) :]:
        yield _NAME if _SCOPES.fullmatch(value) else meaning._replace(target=target)


def _properties(name: str, values: list[str]) -> Iterator[Meaning]:
    first = next((i for i, value in enumerate(values) if value.startswith("PROPERT")), len(values))
    is_paired = name != "set_property"
    owners = [v for v in values[:first] if is_paired or not _KEYWORD.fullmatch(v)]
    is_for_target = name == "set_target_properties" or values[0] == "TARGET"
    target = owners[0] if is_for_target and len(owners) == 1 else ""
    if name == "set_source_files_properties" or values[0] == "SOURCE":
        target = "@" + " ".join(owners).replace(OPEN, "")
        yield from (
            Meaning(Role.SOURCE, target=target) if v in owners else _NAME for v in values[:first]
        )
    else:
        yield from [_NAME] * first
    yield _NAME
    for index in range(first + 1, len(values)):
        key = index - (index - first - 1) % 2 if is_paired else first + 1
        meaning = meaning_of_list(values[key]) or Meaning(Role.UNKNOWN)
        yield _NAME if key == index else meaning._replace(target=target, is_single=is_paired)


def _file(_: str, values: list[str]) -> list[Meaning]:
    if values[0].startswith("GLOB"):
        return [_NAME, _NAME] + [Meaning(Role.SEARCHED, "".join(values[1:2]))] * len(values)
    if values[0] in ("READ", "STRINGS"):
        return [_NAME, Meaning(Role.PROBED)]
    is_copy = values[0].startswith(("COPY", "INSTALL", "CREATE_LINK"))
    return [Meaning(Role.COPIED if is_copy else Role.ARGUMENT, is_in_line=True)] * len(values)


def _command_line(name: str, values: list[str]) -> Iterator[Meaning]:
    role = Role.PROBED if name == "execute_process" else Role.ARGUMENT
    meaning = Meaning(role, is_in_line=True)
    for value in values:
        if re.fullmatch(r"cp|ln|copy\w*|create_symlink", value):
            meaning = Meaning(Role.COPIED)
        elif value in ("COMMENT", "echo"):
            meaning = Meaning(Role.PRINTED)
        elif value == "COMMAND":
            meaning = Meaning(role, is_in_line=True)
        yield meaning


def _blt_append(_: str, values: list[str]) -> Iterator[Meaning]:
    """BLT, on which many HPC codes build, has `blt_list_append(TO list ELEMENTS a b IF test)`."""
    variable = values[values.index("TO") + 1] if "TO" in values[:-1] else ""
    by_keyword = {"TO": _NAME, "ELEMENTS": _stored(variable), "IF": _NAME}
    meaning = _NAME
    for value in values:
        meaning = by_keyword.get(value, meaning)
        yield _NAME if value in by_keyword else meaning


def _call(name: str, values: list[str]) -> Iterator[Meaning]:
    """A function of the project's, or from elsewhere. A keyword may show what its values are."""
    target = values[values.index("NAME") + 1] if "NAME" in values[:-1] else values[0]
    is_maker = name in ("blt_add_library", "blt_import_library", "blt_register_library")
    meaning, keyword = None, ""
    for index, value in enumerate(values):
        if _KEYWORD.fullmatch(value) and not _SCOPES.fullmatch(value):
            meaning, keyword = meaning_of_list(value), value
            yield _NAME
        elif is_maker and index and values[index - 1] == "NAME":
            yield Meaning(Role.TARGET, target=target)
        elif meaning and meaning.role is Role.LIBRARY:
            role = Role.PROBED if is_lookup(name) else Role.LIBRARY
            yield Meaning(role, target=target, keyword=keyword)
        elif meaning:
            yield meaning._replace(target=target)
        else:
            variable = f"{name}#{min(index, MAX_ARGUMENTS - 1)}"
            yield Meaning(Role.STORED, variable, target, keyword=keyword)


# A project may give its own functions names that start like CMake's, so each is spelled out.
_COMMANDS: dict[str, _Reader] = {
    name: read
    for names, read in {
        "set": _set,
        "list string": _list_or_string,
        "blt_list_append": _blt_append,
        "foreach": _foreach,
        "if elseif while": _test,
        "find_library find_path find_file": _find,
        "find_library_local_first cuda_find_library_local_first": _find_cuda_library,
        "cuda_find_library_local_first_with_path_ext": _find_cuda_library,
        "find_package find_dependency": _find_package,
        "find_package_handle_standard_args": _check_variables,
        "add_library cuda_add_library hip_add_library": _target_list,
        "add_executable cuda_add_executable hip_add_executable": _target_list,
        "link_libraries link_directories include_directories": _target_list,
        "cuda_include_directories add_definitions add_compile_definitions": _target_list,
        "add_compile_options add_link_options target_link_options": _target_list,
        "target_link_libraries target_link_directories target_include_directories": _target_list,
        "target_compile_definitions target_compile_options target_compile_features": _target_list,
        "target_sources target_precompile_headers": _target_list,
        "set_property set_target_properties": _properties,
        "file": _file,
        "add_custom_command add_custom_target execute_process": _command_line,
        "try_compile try_run": _all(Role.PROBED),
        "check_include_file check_include_files check_include_file_cxx": _all(Role.PROBED),
        "pkg_check_modules pkg_search_module pkg_get_variable": _all(Role.PACKAGE),
        "message find_package_message add_feature_info": _all(Role.PRINTED),
        "option cmake_dependent_option": _all(Role.PRINTED),
        "install": _all(Role.PACKAGED),
        "configure_file": _all(Role.COPIED),
        "get_filename_component cmake_path find_cuda_helper_libs": _all(Role.QUERIED),
        "else endif endforeach endwhile endfunction endmacro endblock": _all(Role.NAME),
        "unset mark_as_advanced project include add_subdirectory": _all(Role.NAME),
        "cmake_minimum_required cmake_policy cmake_parse_arguments": _all(Role.NAME),
    }.items()
    for name in names.split()
}
_FAMILIES: dict[str, _Reader] = {
    r"set_\w+_properties": _properties,
    r"check_\w+_(?:exists|compiles|runs|flag)": _all(Role.PROBED),
    r"get_\w*property": _all(Role.QUERIED),
    r"cmake_(?:print_\w+|\w+_check_state)": _all(Role.NAME),
}
