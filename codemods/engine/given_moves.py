"""Collects the moves that the config, the moves files and the upstreams give."""

import os
from functools import partial
from itertools import zip_longest
lazy from contextlib import ExitStack, closing

from codemods.engine.project import Project, relative
from codemods.model.errors import MigrationError
from codemods.model.options import Options
from codemods.settings import Config, Settings, load_config
lazy from codemods.engine.git import Git
lazy from codemods.engine.tree import DiskTree
lazy from codemods.model.moves import Moves
lazy from codemods.moves_file import read_moves
lazy from codemods.upstream.history import SUBMODULE, History
lazy from codemods.upstream.interest import Interest
lazy from codemods.upstream.learn import learn_moves


def load_moves(
    project: Project, settings: Settings, config: Config, is_complete: bool = False
) -> Moves | None:
    """Without `is_complete`, nothing is learned about what the project never mentions."""
    upstreams, ranges = (
        [value] if isinstance(value, str) else list(value or ())
        for value in (settings.upstream, settings.follow)
    )
    if len(ranges) > len(upstreams):
        raise MigrationError(
            "each --follow needs --upstream, the path of the upstream's repository"
        )
    if not (settings.moves or upstreams or "moves" in config.values):
        return None
    moves = read_moves(config)
    for path in settings.moves:
        moves += read_moves(load_config(path))
    if upstreams:
        moves += _learn(project, list(zip_longest(upstreams, ranges)), is_complete)
    return moves


def _learn(project: Project, upstreams: list[tuple[str, str | None]], is_complete: bool) -> Moves:

    with ExitStack() as stack:
        histories = []
        for given, follow in upstreams:
            path = _repository(project, given)
            span = follow or f"{_recorded(project, path)}..HEAD"
            histories.append(stack.enter_context(closing(History(path, span, partial(Git, path)))))
        return learn_moves(histories, Interest(DiskTree(project, Options(), ()), is_complete))


def _repository(project: Project, path: str) -> str:
    if not os.path.isdir(path) and os.path.isdir(project.absolute(path)):
        path = project.absolute(path)
    if not any(os.path.exists(os.path.join(path, mark)) for mark in (".git", "objects")):
        raise MigrationError(f"--upstream {path} is not the top of a git repository")
    return os.path.realpath(path)


def _recorded(project: Project, path: str) -> str:
    """The commit that the project records for a submodule."""
    top = project.repository
    inside = top and relative(path, top)
    if top and inside:
        for arguments in (("ls-tree", "HEAD"), ("ls-files", "--stage")):
            words = Git(top, *arguments, "--", inside).text(success=(0, 128)).split()
            if words[:1] == [SUBMODULE]:
                return words[2 if words[1] == "commit" else 1]
    raise MigrationError("--upstream needs --follow OLD..NEW, unless it names a submodule")
