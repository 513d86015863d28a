"""CMake gives each folder its own variables, and hands them down to the folders below."""

from collections import defaultdict

from codemods.build.model import Role, Word
from codemods.model.prefixes import folders_of


class ByScope:
    """A variable's words by folder, since each of many folders may have its own `LIBS`."""

    def __init__(self, words: list[Word]) -> None:
        self._all = words
        self._anywhere: list[Word] = []
        self._at: dict[str, list[Word]] = defaultdict(list)
        self._below: dict[str, list[Word]] = defaultdict(list)
        for word in words:
            folders = scopes_of(word)
            (self._at[folders[0]] if folders else self._anywhere).append(word)
            for folder in folders:
                self._below[folder].append(word)

    def above(self, folders: tuple[str, ...]) -> list[Word]:
        """`folders` are the scopes of a reader."""
        outer = [word for folder in reversed(folders) for word in self._at.get(folder, ())]
        return outer + self._anywhere if folders else self._all

    def below(self, setter: Word) -> list[Word]:
        folders = scopes_of(setter)
        return self._below.get(folders[0], []) + self._anywhere if folders else self._all


def scopes_of(word: Word) -> tuple[str, ...]:
    """The word's folder and those around it. Empty unless CMake confines the word to that one."""
    is_confined = (
        word.source.path.endswith("CMakeLists.txt") and "#" not in word.variable + word.text
    )
    return tuple(folders_of(word.source.path)) if is_confined and is_local_to_folder(word) else ()


def is_local_to_folder(setter: Word) -> bool:
    """Whether a CMake variable is seen only in its own folder's scope, and in those below."""
    return setter.role is not Role.SEARCHED and setter.statement.is_local_to_folder
