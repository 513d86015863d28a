"""Expands chosen macro calls, to show what they declare."""

from collections.abc import Callable, Collection

from codemods.model.errors import Unreadable
from codemods.model.regex import regex
from codemods.syntax.cpp.lexer import closing, skip_space, split_arguments
from codemods.syntax.cpp.macros import Macro

# Macros that double one another grow without bound, so one call may take only this many steps.
_MAX_STEPS = 5000
_MAX_DEPTH = 50
_NAME = regex(r"\b[A-Za-z_]\w*")
_OPERAND = regex(r"(?<!#)(#\s*)?\b(\w+)")
_PASTE = regex(r"\s*##\s*")


class Expander:
    """The code that it is given has no comments or directives. `find` gives a name's macro."""

    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = find
        self._steps = 0

    def call_at(self, code: str, offset: int, active: Collection[str] = ()) -> tuple[str, int]:
        """What the name at `offset` and its arguments become, and where they end."""
        match = _NAME.match(code, offset)
        assert match
        name, end = match[0], match.end()
        if name in active or not (macro := self._find(name)):
            return name, end
        self._steps += 1
        if self._steps > _MAX_STEPS or len(active) > _MAX_DEPTH:
            raise Unreadable("its macros expand too far")
        values = {}
        if macro.parameters:
            opening = skip_space(code, end)
            if not code.startswith("(", opening):
                return name, end
            end = closing(code, opening) + 1
            arguments = [code[slice(*span)] for span in split_arguments(code, opening + 1, end - 1)]
            last = len(macro.parameters) - 1
            merged = [*arguments[:last], ", ".join(arguments[last:])]
            values = dict(zip(macro.parameters, merged, strict=False))
        body = _OPERAND.sub(lambda m: '""' if m[1] else values.get(m[2], m[2]), macro.body)
        return self._rescan(_PASTE.sub("", body), {*active, name}), end

    def _rescan(self, code: str, active: Collection[str]) -> str:
        pieces: list[str] = []
        position = 0
        while name := _NAME.search(code, position):
            text, end = self.call_at(code, name.start(), active)
            pieces += (code[position : name.start()], text)
            position = end
        return "".join([*pieces, code[position:]])
