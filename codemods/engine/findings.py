"""Picks the findings to show: one for each cause, with the changes that it holds back."""

from collections import defaultdict

from codemods.engine.holds import Cause, Holds, Obstacle, Unnamed
from codemods.engine.suppression import Suppressions
from codemods.model.change import Change, Finding, Place
lazy from codemods.engine.rerun import rerun_advice


def findings_to_show(holds: Holds, findings: list[Finding]) -> list[Finding]:
    shown: dict[object, Finding] = {}
    for finding in findings:
        if _is_shown(holds, finding.place, finding.rule):
            shown.setdefault(_key(finding), finding)
    waiting: dict[object, list[tuple[Change, Cause]]] = defaultdict(list)
    for change, cause in holds.held:
        place = _shown_place(holds, change)
        if place and not _needs_no_line(holds, place, cause):
            waiting[_key(cause)].append((change._replace(place=place), cause))
    for key, held in waiting.items():
        held.sort(key=lambda each: each[0].place)
        firsts = list({change.place.path: change for change, _ in reversed(held)}.values())[::-1]
        if key not in shown:
            shown[key] = _stand_in(holds, held)
            firsts = [change for change in firsts if change.place.path != shown[key].place.path]
        shown[key] = shown[key]._replace(held_back=tuple(firsts))
    return sorted(shown.values(), key=lambda finding: (finding.place, finding.message))


def _key(cause: Cause) -> object:
    """Causes that have the same remedy are one cause. One command names all unnamed files."""
    if isinstance(cause, Finding):
        return cause.place, cause.message
    return cause.remedy if isinstance(cause, Obstacle) else None


def _is_shown(holds: Holds, place: Place, rule: str) -> bool:
    if place.path not in holds.scope or rule in holds.unselected:
        return False
    source = holds.tree.read(place.path)
    return not (source and source.derive(Suppressions).covers(place.line, rule))


def _shown_place(holds: Holds, change: Change) -> Place | None:
    """Where to report a held-back change: at its own place, or else at an edit in a named file."""
    if change.place.path in holds.scope:
        return change.place if _is_shown(holds, change.place, change.rule) else None
    for edit in change.edits:
        if source := holds.tree.read(edit.path):
            place = Place(edit.path, len((source.data[: edit.start] + b".").splitlines()))
            if _is_shown(holds, place, change.rule):
                return place
    return None


def _needs_no_line(holds: Holds, place: Place, cause: Cause) -> bool:
    """Whether the same file holds the cause, as a finding or as the user's own suppression."""
    if isinstance(cause, Finding):
        return cause.place.path == place.path and cause.rule not in holds.unselected
    return isinstance(cause, Obstacle) and cause.is_deliberate and cause.path == place.path


def _stand_in(holds: Holds, held: list[tuple[Change, Cause]]) -> Finding:
    """The finding for a cause that has none to show. It stands at one of the held-back changes."""
    at_the_obstacle = (
        (change, cause)
        for change, cause in held
        if isinstance(cause, Obstacle) and cause.path == change.place.path
    )
    change, cause = next(at_the_obstacle, held[0])
    project = holds.tree.project
    if isinstance(cause, Unnamed):
        advice = rerun_advice(project, holds.scope, holds.paths_to_name(c for c, _ in held))
        reason = f"it is safe only together with an edit to {project.shown(cause.path)}"
        return Finding(change.place, f"held back, because {reason}; {advice}", rule=change.rule)
    if isinstance(cause, Finding):
        where = f"{project.shown(cause.place.path)}:{cause.place.line}"
        remedy = f"the finding at {where} is mended ({cause.message})"
    else:
        remedy = cause.remedy
    message = f"held back until {remedy}. Left to do here: {change.message}"
    return Finding(change.place, message, rule=change.rule)
