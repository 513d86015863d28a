"""Ask `cudaDeviceGetAttribute` for the fields that `cudaDeviceProp` lost.

A local struct gets a variable beside it, which is filled where the struct is, under the same check
if that stops on an error. Other reads go through a macro, if the device that filled the struct is
known there, and are reported if not. A project's own field of the same name stays.

Example, with `--select cuda13`:

    main.cc:
     int megahertz(int device) {
       cudaDeviceProp prop;
       CHECK(cudaGetDeviceProperties(&prop, device));
    -  return prop.clockRate / 1000;
    +  int clockRate = 0;
    +  CHECK(cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, device));
    +  return clockRate / 1000;
     }
"""

from collections import defaultdict
from collections.abc import Iterator

from codemods.analysis.cuda13.declarations import Declared
from codemods.analysis.cuda13.devices import Devices
from codemods.analysis.cuda13.fields import Access, accesses
from codemods.analysis.cuda13.table import Kind
from codemods.analysis.cuda13.uses import Uses
from codemods.model.change import Finding, Result
from codemods.model.regex import regex
from codemods.model.tree import Tree
from codemods.syntax.cpp.lexer import skip_space

from ._helpers import Helpers, Need, once
from ._variables import in_variables, sees_variables

_TESTS_NEXT = regex(r"(?:\b(?:if|while)\s*\(|!|&&|\|\|)\s*\Z")
_TESTS_LAST = regex(r"\s*(?:\?|&&|\|\||[=!]=)")
_MACRO = "COMPAT_DEVICE_FIELD"
_HEAD = f"#define {_MACRO}(prop, field, attribute, device)"
_ON_13 = (
    once(
        "COMPAT_DEVICE_ATTRIBUTE",
        "static __inline int compatDeviceAttribute(enum cudaDeviceAttr attribute, int device) {\n"
        "  int value = 0;\n"
        "  cudaDeviceGetAttribute(&value, attribute, device);\n"
        "  return value;\n}",
    ),
    f"{_HEAD} \\\n  ((void)(prop), compatDeviceAttribute(attribute, device))",
)


def check(tree: Tree) -> Iterator[Result]:
    uses = tree.shared(Uses)
    devices = uses.tree.shared(Devices)
    by_struct: dict[Declared | None, list[Access]] = defaultdict(list)
    for access in accesses(uses, uses.of_kind(Kind.FIELD)):
        if access.is_certain and access.is_read and access.use.removal.new:
            by_struct[devices.declaration(access)].append(access)
        else:
            yield _finding(access)
    needs = []
    for declared, reads in by_struct.items():
        direct = [each for each in reads if declared and _is_direct(devices, declared, each)]
        if declared and direct and (change := in_variables(uses, declared, direct)):
            yield change
            reads = [each for each in reads if not _is_direct(devices, declared, each)]
        for access in reads:
            if device := devices.device_at(access):
                needs.append(_need(access, device))
            else:
                yield _without_device(uses, access)
    yield from Helpers(
        tree, "CUDA 13 has some fields of cudaDeviceProp only as attributes."
    ).changes(needs)


def _is_direct(devices: Devices, declared: Declared, access: Access) -> bool:
    is_named = declared.is_local and access.object == declared.name
    return is_named and sees_variables(devices, declared, access.start)


def _need(access: Access, device: str) -> Need:
    use, source = access.use, access.use.source
    struct = "*" * source.text.startswith("->", access.operator) + access.object
    text = f"{_MACRO}({struct}, {use.removal.name}, {use.removal.new}, {device})"
    edit = source.edit(skip_space(source.text, access.start), use.end, text)
    message = f"cudaDeviceProp lost {use.removal.name}, so CUDA 13 asks device {device} for it"
    return Need(use, message, _ON_13, (f"{_HEAD} ((prop).field)",), (edit,))


def _without_device(uses: Uses, access: Access) -> Result:
    """A device overlaps copies with kernels exactly if it has an engine for them."""
    use, source = access.use, access.use.source
    if use.removal.name != "deviceOverlap" or uses.guards.is_portable(source):
        return _finding(access)
    # The field was an `int`, which matters to an overload or a template.
    before = source.text[source.line_start(access.start) : access.start]
    is_tested = _TESTS_NEXT.search(before) or _TESTS_LAST.match(source.text, use.end)
    value = "asyncEngineCount > 0" + " ? 1 : 0" * (not is_tested)
    edits = [source.insert(access.start, "("), source.edit(use.start, use.end, f"{value})")]
    return source.change(use.start, "cudaDeviceProp lost deviceOverlap", edits)


def _finding(access: Access) -> Finding:
    name, attribute = access.use.removal.name, access.use.removal.new
    remedy = f"call cudaDeviceGetAttribute with {attribute}"
    if not attribute:
        rest = "no attribute stands for it; use 0 from CUDA 13 on, which cannot launch that way"
    elif not access.is_certain:
        rest = f"this may be that field; if it is, {remedy}"
    elif not access.is_read:
        rest = f"this does more than read it; keep the value in a variable, and {remedy}"
    else:
        rest = f"the device that filled this one is not known here; {remedy} for that device"
    message = f"CUDA 13 removed {name} from cudaDeviceProp, and {rest}"
    return access.use.source.finding(access.use.start, message)
