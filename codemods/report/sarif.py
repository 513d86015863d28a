"""`--format sarif`: SARIF 2.1.0, with each change as a fix."""

import base64
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from codemods import __version__
from codemods.model.change import Change, Edit, Finding, merge_edits
from codemods.model.plan import Plan
from codemods.report.patch import base_folder, path_from
from codemods.rules import all_rules

Json = dict[str, Any]


def render(plans: Sequence[Plan], is_written: bool) -> str:
    base = base_folder(plans)
    results = [result for plan in plans for result in _results(base, plan, is_written)]
    summaries = {rule.name: rule.summary for rule in all_rules()}
    rules = [
        {"id": name, "shortDescription": {"text": summaries.get(name, name)}}
        for name in sorted({result["ruleId"] for result in results})
    ]
    run = {
        "tool": {"driver": {"name": "nvtx-migrate", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {"ROOT": {"uri": Path(base).as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str) -> Json:
    """In SARIF, braces are placeholders and brackets are links."""
    for plain, escaped in (("{", "{{"), ("}", "}}"), ("[", r"\["), ("]", r"\]")):
        text = text.replace(plain, escaped)
    return {"text": text}


def _replacement(edit: Edit) -> Json:
    try:
        content = {"text": edit.text.decode()}
    except UnicodeDecodeError:
        content = {"binary": base64.b64encode(edit.text).decode()}
    region = {"byteOffset": edit.start, "byteLength": edit.end - edit.start}
    return {"deletedRegion": region, "insertedContent": content}


def _results(base: str, plan: Plan, is_written: bool) -> list[Json]:
    def artifact(path: str) -> Json:
        return {"uri": quote(os.fsencode(path_from(base, plan, path))), "uriBaseId": "ROOT"}

    def result(item: Change | Finding, level: str) -> Json:
        region = {"startLine": item.place.line, "startColumn": item.place.column}
        location = {"artifactLocation": artifact(item.place.path), "region": region}
        return {
            "ruleId": item.rule,
            "level": level,
            "message": _message(item.message),
            "locations": [{"physicalLocation": location}],
        }

    def fixes(change: Change) -> Json:
        # SARIF cannot move or delete a file, and half of such a change is no fix.
        if change.move_to or change.delete:
            return {}
        files = [
            {
                "artifactLocation": artifact(path),
                "replacements": [
                    _replacement(edit)
                    for edit in merge_edits(edit for edit in change.edits if edit.path == path)
                ],
            }
            for path in sorted(change.paths)
        ]
        return {"fixes": [{"description": _message(change.message), "artifactChanges": files}]}

    level = "note" if is_written else "warning"
    return [
        *(result(finding, "error") for finding in plan.findings),
        *(result(change, level) | fixes(change) for change in plan.changes),
    ]
