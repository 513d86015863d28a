"""The project's C++ files, in memory."""

from collections.abc import Collection

from codemods.model.languages import CPP, language_of
from codemods.model.source import Source
from codemods.model.tree import Tree


class Corpus:
    """Any file may define a macro that matters, so all are read, and a search of them is cheap."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        paths = sorted(path for path in tree.paths if language_of(path) == CPP)
        self.sources = [source for source in map(tree.read, paths) if source]
        self._searched: dict[str, dict[Source, bool]] = {}

    def holding(self, needles: Collection[str]) -> list[Source]:
        """The files that hold one of the needles, in this letter case."""
        rest = self.sources
        for needle in needles:
            if not any(other in needle for other in needles if other != needle):
                holds = self._searched.setdefault(needle, {})
                holds |= {source: needle in source.text for source in rest if source not in holds}
                rest = [source for source in rest if not holds[source]]
        without = set(rest)
        return [source for source in self.sources if source not in without]

    def to_edit(self, needles: Collection[str]) -> list[Source]:
        """The same, without links to files that are edited under their own names."""
        found = self.holding(needles)
        # A link reads like its target, and only the tree can tell it from a copy.
        if len({source.data for source in found}) < len(found):
            own = set(self._tree.find(needles, [CPP]))
            return [source for source in found if source in own]
        return found
