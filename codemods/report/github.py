"""`--format github`: workflow commands, which show as annotations."""

from collections.abc import Sequence

from codemods.model.change import Change, Finding
from codemods.model.plan import Plan
from codemods.report.patch import base_folder, path_from


def _escaped(text: str, special: str = "") -> str:
    for character in "%\r\n" + special:
        text = text.replace(character, f"%{ord(character):02X}")
    return text.encode("utf-8", "replace").decode()


def render(plans: Sequence[Plan], is_written: bool) -> str:
    base, lines = base_folder(plans), []
    for plan in plans:
        items: list[Change | Finding] = [*plan.findings, *plan.changes]
        for item in items:
            level = "error" if isinstance(item, Finding) else "notice" if is_written else "warning"
            path = _escaped(path_from(base, plan, item.place.path), ":,")
            place = f"file={path},line={item.place.line},col={item.place.column}"
            lines.append(f"::{level} {place},title={item.rule}::{_escaped(item.message)}\n")
    return "".join(lines)
