"""As much of XML as MSBuild projects need."""

import re

from codemods.model.source import Source


def code_of(source: Source) -> str:
    """The text with its comments blanked."""
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: " " * len(comment[0]), source.text)


def element_at(source: Source, offset: int) -> str:
    """The name of the element whose text or attributes hold `offset`."""
    code = source.derive(code_of)
    name = re.compile(r"<(\w+)").match(code, max(code.rfind("<", 0, offset), 0))
    return name[1] if name else ""
