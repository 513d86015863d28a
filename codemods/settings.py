"""Settings, from the caller and from a project's config file."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
lazy import tomllib

from codemods.model.errors import MigrationError, unknown_name
from codemods.rules import rules_named

CONFIG_FILE = "nvtx-migrate.toml"
CHOICES = {"qualify": ("inline", "using"), "nvtx3-include": ("direct", "probe")}
# A config file comes with the repository, so it cannot name a program to run or a place to read.
_KEY_TYPES = {
    **dict.fromkeys(("select", "ignore", "exclude"), list),
    **dict.fromkeys((*CHOICES, "launch-check", "range-template", "range-functions"), str),
    "root": bool,
    "moves": dict,
}
_TYPE_NAMES = {list: "a list of strings", str: "a string", bool: "true or false", dict: "a table"}


class Settings(NamedTuple):
    """Each field is the flag of that name. Where it is None, the project's config decides."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] | None = None
    exclude: Sequence[str] | None = None
    qualify: str | None = None
    nvtx3_include: str | None = None
    launch_check: str | None = None
    range_template: str | None = None
    range_functions: str | None = None
    moves: Sequence[str] = ()
    upstream: str | Sequence[str] | None = None
    follow: str | Sequence[str] | None = None
    clang_format: bool = False


class Config(NamedTuple):
    path: str
    values: dict[str, Any]


def read_toml(path: str, only_with: str = "") -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            data = file.read()
        if only_with.encode() not in data:
            return {}
        return tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise MigrationError(f"{path}: {error}") from error


def load_config(path: str) -> Config:
    if os.path.basename(path) == "pyproject.toml":
        tools = read_toml(path, "nvtx-migrate").get("tool")
        values = tools.get("nvtx-migrate", {}) if isinstance(tools, dict) else {}
    else:
        values = read_toml(path)
    if not isinstance(values, dict):
        raise MigrationError(f"{path}: tool.nvtx-migrate must be a table")
    for key, value in values.items():
        if key in ("verify", "verify-with", "upstream", "follow", "clang-format"):
            raise MigrationError(f"{path}: {key!r} cannot be set in a config file; use --{key}")
        if key not in _KEY_TYPES:
            raise MigrationError(f"{path}: {unknown_name('key', key, list(_KEY_TYPES))}")
        items = value if isinstance(value, list) else ()
        if not isinstance(value, _KEY_TYPES[key]) or not all(isinstance(i, str) for i in items):
            raise MigrationError(f"{path}: {key!r} must be {_TYPE_NAMES[_KEY_TYPES[key]]}")
        try:
            _check(key, value)
        except MigrationError as error:
            raise MigrationError(f"{path}: {error}") from error
    return Config(path, values)


def _check(key: str, value: Any) -> None:
    if key in ("select", "ignore"):
        rules_named(value)
    elif key in CHOICES and value not in CHOICES[key]:
        raise unknown_name(f"{key} value", value, list(CHOICES[key]))
    elif key == "range-functions":
        try:
            re.compile(value)
        except re.error as error:
            raise MigrationError(f"range-functions is not a regular expression: {error}") from error


def find_config(root: str) -> Config:
    for name in (CONFIG_FILE, "pyproject.toml"):
        if os.path.isfile(path := os.path.join(root, name)):
            return load_config(path)
    return Config("", {})


def declares_root(folder: str) -> bool:
    """Whether the folder is a project of its own, although it lies inside another."""
    path = os.path.join(folder, CONFIG_FILE)
    return os.path.isfile(path) and read_toml(path, "root").get("root") is True


def with_config(settings: Settings, config: Config) -> Settings:
    """Fill in what the caller left open. Excludes add up, as the lines of a .gitignore do."""
    for key, value in settings._asdict().items():
        # A string is a sequence of strings too, so no type checker would catch it.
        if key in ("select", "ignore", "exclude", "moves") and isinstance(value, str):
            raise MigrationError(f"{key!r} must be a list of strings")
        if value is not None:
            _check(key.replace("_", "-"), value)
    values = {key.replace("-", "_"): value for key, value in config.values.items()}
    filled = {key: values.get(key) for key, value in settings._asdict().items() if value is None}
    filled["exclude"] = [*values.get("exclude", ()), *(settings.exclude or ())]
    if settings.select is not None and settings.ignore is None:
        # What the caller selects by name runs, even if the config ignores its whole family.
        ignored = rules_named(n for n in values.get("ignore", ()) if n not in settings.select)
        filled["ignore"] = [rule.name for rule in ignored if rule.name not in settings.select]
    return settings._replace(**filled)  # type: ignore[arg-type]
