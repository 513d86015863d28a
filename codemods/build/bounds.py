"""Rules out the files that a build cannot compile, from its text and without reading a target."""

from functools import cache

from codemods.build.files import Build, BuildFiles


class Bounds:
    def __init__(self, files: BuildFiles, build: Build) -> None:
        folders = {f for s in build for f in (*files.folders(s), *files.folders_named_by(s))}
        self._folders = tuple(folders)
        self._holds = cache("\n".join(source.text for source in build).__contains__)

    def may_take(self, path: str) -> bool:
        """A file outside the build's own folders has to be named, or its folder has."""
        names = (name.partition(".")[0] for name in path.split("/")[-2:])
        return path.startswith(self._folders) or any(map(self._holds, names))
