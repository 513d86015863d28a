"""Rules out the files that a build cannot compile, from its text and without reading a target."""

import re
from functools import cache

from codemods.build.files import Build, BuildFiles


class Bounds:
    def __init__(self, files: BuildFiles, build: Build) -> None:
        folders = {f for s in build for f in (*files.folders(s), *files.folders_named_by(s))}
        self._folders = tuple(folders)
        self._text = "\n".join(source.text for source in build)
        self._holds = cache(self._text.__contains__)
        self._has_pattern_in = cache(self._find_pattern_in)

    def may_take(self, path: str) -> bool:
        """A file outside the build's own folders has to be named, or matched by a pattern."""
        folder, name = f"/{path}".split("/")[-2:]
        return (
            path.startswith(self._folders)
            or self._holds(name.partition(".")[0])
            or self._has_pattern_in(folder)
        )

    def _find_pattern_in(self, folder: str) -> bool:
        pattern = rf"{re.escape(folder)}/[\w.-]*[*%?$]"
        return self._holds(f"{folder}/") and bool(re.search(pattern, self._text))
