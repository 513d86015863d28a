"""Opens a range in each host function that launches GPU work."""

from codemods.model.options import Options
from codemods.model.source import Source

GPU_WORK = ["<<<", "<< <", "thrust::", "cub::", "cudaLaunch", "cuLaunchKernel", "cudaGraphLaunch"]


def needles(options: Options) -> list[str]:
    return ["nvtx", "{"] if options.range_functions else ["nvtx", *GPU_WORK]


def wakes(source: Source, options: Options) -> bool:
    # A macro may hide the launch, and only the whole project can tell.
    is_cuda = source.path.endswith((".cu", ".cuh"))
    return is_cuda or any(needle in source.text for needle in needles(options)[1:])
