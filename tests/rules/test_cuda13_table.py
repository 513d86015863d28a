"""The table of what CUDA 13 removed, against the real toolkits' headers."""

import re

from codemods.analysis.cuda13.table import (
    ARCHITECTURE_PARAMETERS,
    DRIVER_TYPE_VERSIONS,
    OLD_BATCH_ARGUMENTS,
    REMOVALS,
    Kind,
    is_dropped,
)
from tests.helpers import migrate, run, write
from tests.toolkits import target_folder

HEAD = """\
#include <type_traits>
#include <cuda.h>

#include <cufft.h>
#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <thrust/functional.h>
#include <thrust/tuple.h>
{}
struct Any {{
  template <class T, class = std::enable_if_t<std::is_scalar<T>::value>> operator T() const;
}};
extern Any given;
extern size_t* count;
"""
OPTIONAL_HEADERS = [
    *(
        "thrust/event.h",
        "thrust/optional.h",
        "thrust/limits.h",
        "thrust/future.h",
        "thrust/async/copy.h",
    ),
    *(
        "cub/grid/grid_barrier.cuh",
        "cub/host/mutex.cuh",
        "thrust/type_traits/void_t.h",
        "thrust/type_traits/remove_cvref.h",
    ),
]
# The toolkits that the tests install lack these. In fuller ones, their names are checked too.
OTHER_PACKAGES = ("cusolverDn", "nvrtc", "npp")
MISSING = tuple(
    n for n in OTHER_PACKAGES if not (target_folder("13.0") / f"include/{n}.h").exists()
)
OPTIONAL_HEADERS += [f"{name}.h" for name in OTHER_PACKAGES]
NAMES = [r for r in REMOVALS if r.kind is not Kind.HEADER and not r.name.startswith(MISSING)]


def use_of(removal):
    """A statement that uses it as CUDA 12.8 has it."""
    name = removal.name
    arguments = ["given"] * (OLD_BATCH_ARGUMENTS.get(re.sub("^cu(da)?", "", name)) or 0)
    if removal.kind is Kind.CALL:
        arguments = ["given"] * (removal.fewest if "Update" in name else len(removal.parameters))
        arguments[-1] = "count" if "CaptureInfo" in name else "given"
    if name.startswith("cudaMemcpyBatch"):  # Its templates cannot deduce from `given`.
        arguments[:2] = ["(void**)0"] * 2
    if arguments:
        return f"{name}({', '.join(arguments)});"
    if removal.kind is Kind.FIELD:
        return f"cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); (void)p.{name};"
    if name.startswith("CUB_"):
        return f"(void){name}(4, 2);"
    if name == "thrust::async":
        return f"using namespace {name};"
    if "multi_grid" in name:
        return f"using cooperative_groups::{name};"
    return f"using {name};" if "::" in name else f"(void)sizeof(void (*)(decltype({name})*));"


def program(removals):
    includes = (f"#if __has_include(<{h}>)\n#include <{h}>\n#endif" for h in OPTIONAL_HEADERS)
    uses = (
        f'#line 1 "{each.name}"\nvoid f{n}() {{ {use_of(each)} }}\n'.replace(
            "decltype(cudaLaunchParams)", "cudaLaunchParams"
        )
        for n, each in enumerate(removals)
    )
    return HEAD.format("\n".join(includes)) + "".join(uses)


def rejected(folder, environment):
    """The names on whose line nvcc finds an error."""
    flags = ["-w", "-arch=sm_75", "-D_CG_ABI_EXPERIMENTAL", "-Xcudafe", "--error_limit=999"]
    done = run("nvcc", *flags, "-c", "a.cu", cwd=folder, env=environment, check=False)
    names = set(re.findall(r"(?m)^(\S+)\(\d+\): error", done.stdout + done.stderr))
    assert bool(names) == bool(done.returncode), done.stderr
    return names


def test_each_name_is_in_12_8_and_gone_or_changed_in_13(real_toolkits, tmp_path):
    write(tmp_path, {"a.cu": program(NAMES)})
    assert rejected(tmp_path, real_toolkits["12.8"]) == set()
    assert rejected(tmp_path, real_toolkits["13.0"]) == {each.name for each in NAMES}


def test_each_successor_compiles_on_both(real_toolkits, tmp_path):
    mendable = [each for each in NAMES if each.kind is not Kind.GONE and each.new]
    write(tmp_path, {"a.cu": program(mendable)})
    assert migrate(tmp_path, "--select", "cuda13").findings == []
    assert [rejected(tmp_path, each) for each in real_toolkits.values()] == [set(), set()]


def test_each_class_loses_its_architecture(real_toolkits, tmp_path):
    lines = ["#include <cub/cub.cuh>", "#include <cub/block/block_shuffle.cuh>"]
    for name, index in ARCHITECTURE_PARAMETERS.items():
        header = next((target_folder("12.8") / "include/cub").rglob(f"{file_stem(name)}.cuh"))
        code = re.sub("//.*", "", header.read_text())
        listed = re.search(rf"template <([^;{{}}]*?)>\s*(?:class|struct) {name}\b", code)[1]
        parameters = re.sub(r"\([^()]*\)|<[^<>]*>", "", listed).split(",")[: index + 1]
        assert "PTX_ARCH" in parameters[-1]
        kinds = (each.split()[0] for each in parameters)
        values = {"typename": "int", "int": "32", "bool": "true", "cudaSharedMemConfig": "{}(0)"}
        arguments = (values.get(kind, "cub::{}(0)").format(kind) for kind in kinds)
        lines += [f'#line 1 "{name}"', f"cub::{name}<{', '.join(arguments)}>* a{name};"]
    write(tmp_path, {"a.cu": "\n".join(lines) + "\n"})
    assert rejected(tmp_path, real_toolkits["13.0"]) == set(ARCHITECTURE_PARAMETERS)
    assert migrate(tmp_path, "--select", "cuda13").findings == []
    assert [rejected(tmp_path, each) for each in real_toolkits.values()] == [set(), set()]


def file_stem(name):
    return re.sub("(?<=.)(?=[A-Z])", "_", name.removesuffix("Match")).lower()


def test_each_driver_type_has_only_its_one_version(real_toolkits):
    for toolkit in real_toolkits:
        text = (target_folder(toolkit) / "include/cudaTypedefs.h").read_text()
        for name, version in DRIVER_TYPE_VERSIONS.items():
            assert set(re.findall(rf"{name}_v(\d+)", text)) == {str(version)}
            assert (f"#define {name} " in text) == (toolkit == "12.8")


def test_each_header_is_only_in_12_8(real_toolkits):
    def found(version):
        folders = [target_folder(version) / each for each in ("include", "include/cccl")]
        return {name for name in names if any((folder / name).exists() for folder in folders)}

    names = {each.name for each in REMOVALS if each.kind is Kind.HEADER}
    assert (found("12.8"), found("13.0")) == (names, set())


def test_the_dropped_architectures(real_toolkits):
    old, new = (
        set(map(int, re.findall(r"\d+", run("nvcc", "--list-gpu-arch", env=each).stdout)))
        for each in real_toolkits.values()
    )
    assert old - new == set(filter(is_dropped, old | new))
