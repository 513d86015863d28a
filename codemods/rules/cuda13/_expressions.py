"""Writes a choice by the toolkit's version in Python and in Meson."""

import re
from collections import defaultdict
from collections.abc import Iterator

from codemods.analysis.cuda13.architectures import build_text_of
from codemods.analysis.cuda13.python_builds import HELPER
from codemods.analysis.cuda13.variants import Variant, applied
from codemods.build.flow import Flow
from codemods.build.readers import statement_at, statements_of
from codemods.model.change import Edit
from codemods.model.regex import regex
from codemods.model.source import Source

from ._lines import RELEASE, reason_for

Span = tuple[int, int]
_TOKEN = regex(
    r"""(?:\b[rRfF]{1,2})?(?:("{3}|'{3}).*?\1|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|[()\[\]{}]""",
    re.S,
)
_PYTHON = f'''\
def {HELPER}():
    """{{}}"""
    import os, re, shutil, subprocess

    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH") or ""
    folders = [os.path.join(home, "bin")] * bool(home) + [None, "/usr/local/cuda/bin"]
    nvcc = next(filter(None, (shutil.which("nvcc", path=each) for each in folders)), None)
    return bool(nvcc and re.search(b"{RELEASE}", subprocess.check_output([nvcc, "--version"])))'''
_APPENDS = regex(r"""(?:[ \t]*[\w.]+\.append\(\s*["'][^\n]*["']\s*\)[ \t]*\n?)+""")


def _spans(source: Source) -> list[Span]:
    """Each string and each pair of brackets."""
    spans, opened = [], []
    for token in _TOKEN.finditer(build_text_of(source)):
        if token[0] in "([{":
            opened.append(token.start())
        elif token[0] not in ")]}":
            spans.append(token.span())
        elif opened:
            spans.append((opened.pop(), token.end()))
    return spans


def _around(variant: Variant) -> Span | None:
    """The innermost string or brackets that hold more than the variant."""
    spans = variant.source.derive(_spans)
    return next(((a, b) for a, b in spans if a < variant.start and variant.end < b), None)


def _is_list(code: str, start: int) -> bool:
    """Not a call, and not a subscript."""
    before = code[max(0, start - 80) : start].rstrip(" ")
    return code[start] in "[(" and not re.search(r"[\w\])](?<!\bin)(?<!\breturn)\Z", before)


def _stands_alone(code: str, start: int, end: int) -> bool:
    """Whether the string is not one of several that are joined by standing side by side."""
    before, after = code[max(0, start - 200) : start].rstrip(), code[end : end + 200].lstrip()
    return not before.endswith(("'", '"')) and not re.match(r"""\w?["']""", after)


def write_python(flow: Flow, variants: list[Variant]) -> Iterator[tuple[Variant, list[Edit]]]:
    source, code = variants[0].source, build_text_of(variants[0].source)
    literals = statements_of(source)
    if f"def {HELPER}" in code:
        helper = []
    elif literals and (edit := literals[-1].insert_above(_PYTHON.format(reason_for(variants)))):
        helper = [edit]
    else:
        return
    groups: dict[Span, list[Variant]] = defaultdict(list)
    for variant in variants:
        span = _around(variant)
        if span and code[span[0]] not in "([{":
            groups[span].append(variant)
        elif edits := _skipped_items(variant, span) or _skipped_appends(variant):
            yield variant, helper + edits
    for (start, end), own in groups.items():
        if _stands_alone(code, start, end):
            new = applied(own, source, start, end)
            edits = [source.insert(start, f"({new} if {HELPER}() else "), source.insert(end, ")")]
            yield from ((variant, helper + edits) for variant in own)


def _skipped_items(variant: Variant, span: Span | None) -> list[Edit]:
    source, code = variant.source, build_text_of(variant.source)
    is_item = code[: variant.start].rstrip().endswith(("[", "(", ",")) and re.compile(
        r"\s*[,\])]"
    ).match(code, variant.end)
    if not span or not is_item or not _is_list(code, span[0]) or "append(" in variant.written:
        return []
    return [
        source.insert(variant.start, f"*([] if {HELPER}() else ["),
        source.insert(variant.end, "])"),
    ]


def _skipped_appends(variant: Variant) -> list[Edit]:
    source = variant.source
    start, end = source.line_start(variant.start), source.line_end(variant.end)
    if not _APPENDS.fullmatch(build_text_of(source), start, end):
        return []
    margin = source.indent_at(start)
    step = "\t" if "\t" in margin else "    "
    lines = re.compile("\n").finditer(source.text, start, end)
    return [
        source.insert(start, f"{margin}if not {HELPER}():\n{step}"),
        *(source.insert(each.end(), step) for each in lines),
    ]


def write_meson(flow: Flow, variants: list[Variant]) -> Iterator[tuple[Variant, list[Edit]]]:
    """A conditional may not be nested in another, so each list or string gets just one."""
    source, code = variants[0].source, build_text_of(variants[0].source)
    groups: dict[Span, list[Variant]] = defaultdict(list)
    lists = {span for span in map(_around, variants) if span and code[span[0]] == "["}
    for variant in variants:
        span = next((s for s in lists if s[0] < variant.start < s[1]), None) or _around(variant)
        groups[span if span and code[span[0]] not in "({" else (0, 0)].append(variant)
    for (start, end), own in groups.items():
        statement = statement_at(source, start)
        written = code[statement.start : statement.end] if statement and end else "?"
        if not statement or "?" in written or re.match(r"\s*project\b", written):
            continue
        lines = f"# {reason_for(variants)}\n{HELPER} = {_meson_test(flow, source)}"
        if not (definition := statement.insert_above(lines)):
            continue
        new = applied(map(_with_comma, own), source, start, end)
        edits = [definition, source.insert(start, f"({HELPER} ? {new} : "), source.insert(end, ")")]
        yield from ((variant, edits) for variant in own)


def _with_comma(variant: Variant) -> Variant:
    comma = re.compile(r"\s*,\s*").match(variant.source.text, variant.end)
    is_item = not variant.on_13 and (variant.written[0] == "'" or variant.written.isdigit())
    return variant._replace(end=comma.end()) if comma and is_item else variant


def _meson_test(flow: Flow, source: Source) -> str:
    text = "".join(map(build_text_of, flow.files.related(source)))
    if re.search(r"project\s*\([^)]*'cuda'", text):
        return "meson.get_compiler('cuda').version().version_compare('>=13')"
    command = f'nvcc --version | grep "{RELEASE}"'
    return f"run_command('sh', '-c', '{command}', check: false).returncode() == 0"
