"""Which Python modules an upstream offers, and what one version of a module declares."""

import re

from codemods.model.regex import regex
from codemods.model.source import Source
from codemods.syntax.python_imports import Dotted
from codemods.syntax.python_modules import (
    CLASS,
    IMPORT,
    Binding,
    Modules,
    bindings_of,
    members_of,
    module_name,
)
from codemods.syntax.python_outline import code_of

from .history import History, is_library_code
from .tracing import Declared, Name

_NOT_IMPORTED = ("setup", "conftest", "noxfile", "tests", "test", "docs", "examples")
_LONGEST_TEXT = 4000
_SUBCLASS = regex(r"class\s+\w+\s*\(\s*([\w.]+)\s*(?:,\s*metaclass=[\w.]+\s*)?\)")
_FORWARDS = regex(r"return\s+([\w.]+)\(([^()]*)\)\s*")


def parameters_in(head: str) -> list[str]:
    """The parameters in the head of a function, each with its stars."""
    inner = head.partition("(")[2]
    while (flat := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", inner)) != inner:
        inner = flat
    return re.findall(r"(?:^|,)\s*(\**\w+)", inner.partition(")")[0])


def _deprecated_for(code: str, binding: Binding) -> str:
    """The name that a definition only warns about and then hands over to."""
    statement = binding.statement
    if not statement.block or not re.search(
        "Deprecat|Removed|Future", code[statement.start : statement.block_end]
    ):
        return ""
    head, last = code[statement.start : statement.end], statement.block[-1]
    if binding.kind == CLASS:
        members = re.findall(r"\bdef\s+(\w+)", code[statement.end : statement.block_end])
        base = _SUBCLASS.match(head) if all(name.startswith("__") for name in members) else None
        return base[1] if base else ""
    call = _FORWARDS.fullmatch(code, last.start, last.end) if len(statement.block) <= 4 else None
    passed = re.findall(r"(?:\w+=)?(\**\w+)\s*(?:,|$)", call[2]) if call else None
    return call[1] if call and passed == parameters_in(head) else ""


def _declared(source: Source, binding: Binding, owner: int = 0) -> Declared:
    start, end = binding.statement.start, binding.statement.block_end
    text = source.derive(code_of)[start : min(end, start + _LONGEST_TEXT)]
    alias = f"import {binding.alias_of}" if binding.kind == IMPORT else binding.alias_of
    alias = alias or ("" if owner else _deprecated_for(source.derive(code_of), binding))
    return Declared("member" if owner else binding.kind, text, alias, owner)


def module_names(source: Source) -> dict[Name, Declared]:
    return {(name,): _declared(source, each) for name, each in source.derive(bindings_of).items()}


def with_members(source: Source) -> dict[Name, Declared]:
    classes = ((n, b) for n, b in source.derive(bindings_of).items() if b.kind == CLASS)
    return source.derive(module_names) | {
        (name, member): _declared(source, each, 1)
        for name, binding in classes
        for member, each in members_of(source, binding.statement).items()
    }


def top_folder(path: str, module: Dotted) -> str:
    """The folder of a module's top package, or for a lone module, its own path."""
    depth = len(module) - ("__init__." not in path)
    return "/".join(path.split("/")[:-depth]) + "/" if depth else path


def library_modules(history: History, files: dict[str, str]) -> Modules:
    """A package may have a folder named `test`, so only the folders above it count."""

    def is_offered(path: str) -> bool:
        name = module_name(path, files)
        above = top_folder(path, name)
        is_lone = not name[1:] and "__init__." not in path
        is_script = is_lone and not re.fullmatch(r"(?:src/|python/|lib/)?[^/]+", path)
        return (
            bool(name) and name[0] not in _NOT_IMPORTED and is_library_code(above) and not is_script
        )

    python = (path for path in files if path.endswith((".py", ".pyi")) and path != "__init__.py")
    return Modules(set(filter(is_offered, python)), lambda path: history.read(files[path]))
