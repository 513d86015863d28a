"""Which sources a unity build may join into one translation unit."""

from collections import defaultdict
from functools import cache, cached_property

from codemods.build.files import BuildFiles, folder_of
from codemods.build.targets import Target, Targets
from codemods.model.languages import CMAKE, MESON, is_unit
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.comments import build_code_of

# CMake's property or variable, or Meson's option, with any value that is not plainly off.
_TURNS_ON = regex(
    r"""(?:CMAKE_|\b)UNITY_BUILD(?::BOOL)?["\s=:]++(?!(?i:OFF|FALSE|NO|0)\b)[\w${]"""
    r"""|\bunity['"]?\s*[=:]\s*['"]?on\b"""
)


class UnityBuilds:
    """The setting can come from a preset or a script, so once it is on, any target may have it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._in_target = cache(self._units_of_target)

    def groups_with(self, path: str) -> list[frozenset[str]]:
        """Each set of sources that may be compiled as one with this source."""
        if not self._is_on or not is_unit(path):
            return []
        targets, language = self._tree.shared(Targets), _language(path)
        compiling = targets.compiling(path)
        joining = [each for each in compiling if each.words[0].source.language in (CMAKE, MESON)]
        groups = [self._in_target(target, language) for target in joining]
        if not compiling or not all(targets.inputs(target).is_complete for target in joining):
            groups.append(self._by_folder.get((folder_of(path), language), frozenset()))
        return groups

    def _units_of_target(self, target: Target, language: str) -> frozenset[str]:
        files = self._tree.shared(Targets).inputs(target).files
        return frozenset(path for path in files if is_unit(path) and _language(path) == language)

    @cached_property
    def _by_folder(self) -> dict[tuple[str, str], frozenset[str]]:
        """The guess for a target whose sources are computed."""
        units = defaultdict(list)
        for path in filter(is_unit, self._tree.paths):
            units[folder_of(path), _language(path)].append(path)
        return {key: frozenset(paths) for key, paths in units.items()}

    @cached_property
    def _is_on(self) -> bool:
        builds = self._tree.shared(BuildFiles).holding("UNITY_BUILD", "unity")
        presets = filter(None, map(self._tree.read, self._tree.named("CMakePresets.json")))
        texts = [*(each.derive(build_code_of) for each in builds), *(p.text for p in presets)]
        return any(_TURNS_ON.search(text) for text in texts)


def _language(path: str) -> str:
    """Only sources of one language are joined."""
    suffix = path.rpartition(".")[2]
    return suffix if suffix in ("c", "cu") else "cpp"
