"""Finds how a Makefile or a script runs nvcc, so that it can ask that one for its version."""

import re

from codemods.analysis.cuda13.cccl import nvcc_words
from codemods.build.flags import role_of_flag
from codemods.build.flow import Flow
from codemods.build.model import OPEN, REFERENCE, Role, Word, reference
from codemods.model.languages import MAKE
from codemods.model.regex import regex

_MAX_HOPS = 5
_ROOT = regex(r"\b(CUDA_(?:HOME|PATH|ROOT|DIR))\b")


class Compiler:
    """`words` are those that depend on the answer. The first is the topmost."""

    def __init__(self, flow: Flow, words: list[Word]) -> None:
        self._flow = flow
        self._words = words
        self._top = words[0]
        self._is_make = self._top.source.language == MAKE

    def command(self) -> str:
        flow, files = self._flow, self._flow.files.related(self._top.source)
        ends = dict.fromkeys(item.word.statement for w in self._words for item in flow.uses(w))
        callers = (word for statement in ends for word in nvcc_words(flow, statement.words))
        named = flow.statements_with(re.compile("nvcc"), files)
        stored = (
            w for each in named for w in nvcc_words(flow, each.words) if w.variable.isidentifier()
        )
        if word := next(callers, None) or next(stored, None):
            is_stored = word.role is Role.STORED and word.variable.isidentifier()
            text = reference(word.variable) if is_stored else word.text.lstrip("@+-")
            return self._spelled(text, word, 0) or "nvcc"
        root = _ROOT.search(self._top.source.text)
        return (root and self._spelled(f"{reference(root[1])}/bin/nvcc", self._top, 0)) or "nvcc"

    def _spelled(self, text: str, reader: Word, hops: int) -> str | None:
        """None if it holds something that only running the build would give."""
        values = {name: self._variable(name, reader, hops) for name in REFERENCE.findall(text)}
        if None in values.values() or OPEN in REFERENCE.sub("", text) or " " in text:
            return None
        return REFERENCE.sub(lambda name: values[name[1]] or "", text)

    def _variable(self, name: str, reader: Word, hops: int) -> str | None:
        if not name.isidentifier() or hops > _MAX_HOPS:
            return None
        setters = self._flow.setters(reader, name)
        values = self._flow.values(reader, reference(name))
        # One that holds the flags in question would have to expand itself.
        is_circular = any(role_of_flag(v) in (Role.ARCHITECTURE, Role.DIALECT) for v in values)
        if not is_circular and self._is_ready(name, reader, 0):
            return f"$({name})" if self._is_make else f"${{{name}}}"
        chosen = next(nvcc_words(self._flow, setters), None) or next(iter(setters), None)
        default = chosen and self._spelled(chosen.text, chosen, hops + 1)
        if is_circular or not default:
            return default or None
        if self._is_make:
            is_partial = any(OPEN in each.text for each in setters if self._is_above(each))
            return default if is_partial else f"$(or $({name}),{default})"
        return f"${{{name}:-{default}}}"

    def _is_above(self, setter: Word) -> bool:
        top = self._top
        if setter.source is top.source:
            return setter.start < top.statement.start
        name = re.escape(setter.source.path.rpartition("/")[2])
        return bool(
            re.search(rf"(?m)^\s*(?:-?include|source|\.)\s.*{name}", top.source.text[: top.start])
        )

    def _is_ready(self, name: str, reader: Word, hops: int) -> bool:
        """Whether the variable has its value by the time that the answer is needed."""
        if self._is_make and self._is_lazy():
            return True
        setters = self._flow.setters(reader, name)
        return hops <= _MAX_HOPS and all(
            self._is_above(each)
            and all(
                self._is_ready(inner, each, hops + 1)
                for inner in REFERENCE.findall(each.text)
                if inner.isidentifier() and inner != name
            )
            for each in setters
        )

    def _is_lazy(self) -> bool:
        """Whether Make expands the words only in recipes, after it has read every file."""
        routes = (w for word in self._words for item in self._flow.uses(word) for w in item.route)
        return not any(
            re.search(
                r":=|\$\(eval|^\s*ifn?eq",
                each.source.text[each.statement.start : each.statement.end],
            )
            for word in routes
            for each in (word, *(self._flow.setters(word, word.variable) if word.variable else ()))
        )
