"""Generated trees, in the shapes that cost the most."""

from tests.helpers import OLD_INCLUDE, write

FILLER = "int add{n}(int a, int b) {{\n  // Nothing to see.\n  return a + b + {n};\n}}\n"
LAUNCH = "void run{n}(float* x) {{\n  scale<<<1, 32>>>(x);\n}}\n"
KERNEL = "__global__ void scale(float* x);\n"
LEGACY_USE = 'void f{n}() {{\n  nvtxRangePushA("f");\n  nvtxRangePop();\n}}\n'
# For each family: the top of a file that needs it, and a function that does.
SAMPLES = {
    "tvm": (
        OLD_INCLUDE + "using namespace tvm::runtime;\n",
        'void f{n}() {{\n  NVTXScopedRange range("f");\n}}\n',
    ),
    "moves": ("#include <geo/flat/point.h>\n", "void f{n}() {{\n  geo::flat::Point p;\n}}\n"),
    "nvtx3": ("#include <nvToolsExt.h>\n", LEGACY_USE),
    "nvtx3-only": (
        "#ifdef APP_NVTX3\n#include <nvtx3/nvToolsExt.h>\n#else\n#include <nvToolsExt.h>\n#endif\n",
        LEGACY_USE,
    ),
    "cuda13": (
        "#include <cub/cub.cuh>\n",
        "int f{n}(void* x, int device) {{\n  cudaDeviceProp p;\n  cudaGetDeviceProperties(&p, device);\n"
        "  cudaMemPrefetchAsync(x, 8, device);\n  cudaThreadSynchronize();\n"
        "  return cub::Max()(p.clockRate, 1);\n}}\n",
    ),
    "launch-checks": (KERNEL, LAUNCH),
    "ranges": (KERNEL, LAUNCH),
}
MOVES = """
[[moves.header]]
old = "geo/flat/point.h"
new = "geo/plane/point.h"

[[moves.namespace]]
old = "geo::flat"
new = "geo::plane"
"""


def _repeat(template, count):
    return "".join(template.format(n=n) for n in range(count))


def _files(text, count):
    return {f"src/part{n // 100}/file{n}.cu": text for n in range(count)}


def nothing_matches(top, use, scale):
    return _files(_repeat(FILLER, 100), 1000 * scale)


def all_match(top, use, scale):
    return _files(top + _repeat(use, 2) + _repeat(FILLER, 20), 300 * scale)


def one_large_source(top, use, scale):
    """2 MB for each step of the scale."""
    return {"large.cu": top + _repeat(use + FILLER.replace("{n}", "{n}0") * 20, 1250 * scale)}


def deep_includes(top, use, scale):
    depth = 200 * scale
    files = {
        f"h{n}.cuh": f'#pragma once\n#include "h{n - 1}.cuh"\n{use.format(n=n)}'
        for n in range(1, depth)
    }
    return {**files, "h0.cuh": top, "main.cu": f'#include "h{depth - 1}.cuh"\n'}


SHAPES = {s.__name__: s for s in (nothing_matches, all_match, one_large_source, deep_includes)}


def generate(shape, family, scale):
    files = SHAPES[shape](*SAMPLES[family], scale)
    return {**files, "nvtx-migrate.toml": MOVES} if family == "moves" else files


def write_tree(folder, shape, family, scale):
    write(folder, generate(shape, family, scale))


def mostly_clean():
    """About TVM's size, with as few files to change."""
    top, use = SAMPLES["tvm"]
    users = {f"src/user{n}.cc": top + _repeat(use, 3) + _repeat(FILLER, 400) for n in range(5)}
    return {**_files(_repeat(FILLER, 170), 3000), **users}
