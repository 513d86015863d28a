"""Remove the arguments that CUB ignored in CUDA 12, and no longer takes.

Those are `debug_synchronous`, the last argument of the device-wide calls, and the architecture
among the template arguments of the block and warp classes. One that is more than a constant is
reported, since its variable may be left unused.

Example, with `--select cuda13`:

    main.cu:
     #include <cub/cub.cuh>

     void sum(void* storage, size_t bytes, int* in, int* out, cudaStream_t stream) {
    -  cub::DeviceReduce::Sum(storage, bytes, in, out, 64, stream, false);
    +  cub::DeviceReduce::Sum(storage, bytes, in, out, 64, stream);
     }
"""

from collections.abc import Iterator

from codemods.analysis.cuda13.cub_arguments import Argument, needless_in
from codemods.analysis.cuda13.search import NEEDLES
from codemods.analysis.cuda13.uses import Uses
from codemods.model.change import Edit, Result
from codemods.model.languages import CPP
from codemods.model.source import Source
from codemods.model.tree import Tree, guarded
from codemods.syntax.cpp.lexer import code_of, skip_space


def check(tree: Tree) -> Iterator[Result]:
    uses = tree.shared(Uses)

    def in_file(source: Source) -> Iterator[Result]:
        return map(_result, needless_in(uses, source))

    for source in tree.find(NEEDLES, [CPP]):
        if "cub" in source.text:
            yield from guarded(in_file)(source)


def _result(argument: Argument) -> Result:
    source, spans, index = argument.source, argument.spans, argument.position
    code, (start, end) = source.derive(code_of), spans[index]
    what = "architecture" if argument.is_architecture else "debug_synchronous"
    message = f"CUDA 13 removed the {what} argument of cub::{argument.owner}"
    is_constant = argument.is_architecture or code[start:end] in ("true", "false")
    # Before CUDA 13, a later argument would slip into the place of this one.
    if spans[index + 1 :]:
        return source.finding(start, f"{message}; leave it out if CUB_VERSION >= 300000")
    if not is_constant or "#" in code[spans[index - 1][0] : end]:
        return source.finding(start, f"{message}, which CUDA 12 ignored; leave it out")
    return source.change(start, message, _removal(source, spans[index - 1][1], start, end))


def _removal(source: Source, previous: int, start: int, end: int) -> list[Edit]:
    """A comment within the line goes too. One that ends the line above is about something else."""
    code = source.derive(code_of)
    if "//" in source.text[previous:start]:
        comma = code.index(",", previous)
        return [source.edit(comma, comma + 1), source.edit(start, end)]
    after = skip_space(code, end)
    return [source.edit(previous, end if "\n" in code[end:after] else after)]
