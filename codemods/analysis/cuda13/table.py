"""The names and headers that CUDA 12.8 has, and that CUDA 13 removed or changed."""

from enum import Enum, auto
from typing import NamedTuple

from codemods.analysis.toolkit import Toolkit
from codemods.model.regex import regex

OLD, NEW = (Toolkit((12, 8)), Toolkit((12, 9))), Toolkit((13, 0))
# A test that cannot be worked out, but whose author clearly had CUDA 13 in mind.
NAMES_13 = regex(r"(?i)(?:cuda|nvcc|ctk|toolkit)[^&|\n]*?(?<![\d.])13(?:0|000)?(?!\d)")


class Library(NamedTuple):
    name: str
    header: str  # It defines the version macro.
    macro: str
    first_without: int  # the macro's value in CUDA 13


RUNTIME = Library("cuda", "cuda_runtime_api.h", "CUDART_VERSION", 13000)
DRIVER = Library("cuda_driver", "cuda.h", "CUDA_VERSION", 13000)
FFT = Library("cufft", "cufft.h", "CUFFT_VERSION", 12000)
CUB = Library("cub", "cub/config.cuh", "CUB_VERSION", 300000)
THRUST = Library("thrust", "thrust/version.h", "THRUST_VERSION", 300000)


class Kind(Enum):
    """Each says what an entry's `new` holds."""

    RENAMED = auto()  # a name that older toolkits have too
    CALL = auto()  # the call on CUDA 13, in terms of the old `parameters`
    FIELD = auto()  # the device attribute that stands for a field of cudaDeviceProp
    STATUS = auto()  # the value of a cuFFT result code
    FUNCTOR = auto()  # the type that the name is an alias for on CUDA 12.8
    STAND_IN = auto()  # a definition of the old name for CUDA 13
    HEADER = auto()  # the header to include instead, if there is one
    GONE = auto()  # the remedy


class Removal(NamedTuple):
    name: str
    kind: Kind
    new: str = ""
    parameters: tuple[str, ...] = ()
    fewest: int = 0  # A call with this many arguments is an old one. Those left out are 0.
    includes: tuple[str, ...] = ()  # what a stand-in needs

    @property
    def last(self) -> str:
        return self.name.rpartition("::")[2]

    @property
    def library(self) -> Library:
        starts = {("cub:", "cub/", "CUB_"): CUB, ("thrust",): THRUST, ("CUFFT",): FFT}
        is_driver = self.name.startswith(("cu", "CU_")) and not self.name.startswith("cuda")
        others = (library for start, library in starts.items() if self.name.startswith(start))
        return next(others, DRIVER if is_driver else RUNTIME)


def _each(kind: Kind, entries: dict[str, str]) -> list[Removal]:
    """A key may hold several names."""
    return [Removal(name, kind, new) for names, new in entries.items() for name in names.split()]


def _call(name: str, parameters: str, arguments: str, fewest: int = 0) -> Removal:
    listed = tuple(parameters.split(", "))
    new = f"{name.removesuffix('_v2')}({arguments})"
    return Removal(name, Kind.CALL, new, listed, fewest or len(listed))


def _stand_in(name: str, definition: str, *includes: str) -> Removal:
    return Removal(name, Kind.STAND_IN, definition, includes=includes)


def _alias(name: str, new: str) -> Removal:
    return _stand_in(name, f"#define {name} {new}")


def _within(namespace: str, names: str) -> str:
    return " ".join(f"{namespace}::{name}" for name in names.split())


# For each call that gained an argument for edge data: the parameters before it, and after it.
_EDGE_DATA = {
    "GraphAddDependencies": ("graph, from, to", "count"),
    "GraphRemoveDependencies": ("graph, from, to", "count"),
    "GraphGetEdges": ("graph, from, to", "count"),
    "GraphNodeGetDependencies": ("node, nodes", "count"),
    "GraphNodeGetDependentNodes": ("node, nodes", "count"),
    "GraphAddNode": ("node, graph, nodes", "count, params"),
    "StreamUpdateCaptureDependencies": ("stream, nodes", "count, flags"),
    "StreamGetCaptureInfo": ("stream, status, id, graph, nodes", "count"),
}
_FEWEST = {"cudaStreamUpdateCaptureDependencies": 3}
_CAPTURE = "stream, status, id, graph, nodes"
_PREFETCH, _ADVISE = "ptr, size, device, stream", "ptr, size, advice, device"
_IDENTITY = """\
template <class T = void> struct identity {
  __host__ __device__ constexpr const T &operator()(const T &x) const { return x; }
  __host__ __device__ constexpr T &operator()(T &x) const { return x; }
};
template <> struct identity<void> : ::cuda::std::identity {};"""

REMOVALS = [
    *_each(
        Kind.RENAMED,
        {
            "cudaThreadSynchronize": "cudaDeviceSynchronize",
            "cudaThreadExit": "cudaDeviceReset",
            "cudaThreadGetLimit": "cudaDeviceGetLimit",
            "cudaThreadSetLimit": "cudaDeviceSetLimit",
            "cudaThreadGetCacheConfig": "cudaDeviceGetCacheConfig",
            "cudaThreadSetCacheConfig": "cudaDeviceSetCacheConfig",
            "cudaGetDeviceProperties_v2": "cudaGetDeviceProperties",
            "cudaSignalExternalSemaphoresAsync_v2": "cudaSignalExternalSemaphoresAsync",
            "cudaWaitExternalSemaphoresAsync_v2": "cudaWaitExternalSemaphoresAsync",
            "cudaDevAttrMaxTimelineSemaphoreInteropSupported": (
                "cudaDevAttrTimelineSemaphoreInteropSupported"
            ),
        },
    ),
    _call("cudaMemPrefetchAsync", _PREFETCH, "ptr, size, compatLocation(device), 0, stream", 3),
    _call("cudaMemAdvise", _ADVISE, "ptr, size, advice, compatLocation(device)"),
    _call("cuMemPrefetchAsync", _PREFETCH, "ptr, size, compatCuLocation(device), 0, stream"),
    _call("cuMemAdvise", _ADVISE, "ptr, size, advice, compatCuLocation(device)"),
    _call("cuCtxCreate", "context, flags, device", "context, NULL, flags, device"),
    _call("cuCtxCreate_v2", "context, flags, device", "context, NULL, flags, device"),
    _call("cudaStreamGetCaptureInfo_v2", f"{_CAPTURE}, count", f"{_CAPTURE}, NULL, count", 2),
    _call("cuStreamGetCaptureInfo_v2", f"{_CAPTURE}, count", f"{_CAPTURE}, NULL, count"),
    *(
        _call(api + name, f"{head}, {tail}", f"{head}, NULL, {tail}", _FEWEST.get(api + name, 0))
        for name, (head, tail) in _EDGE_DATA.items()
        for api in ("cuda", "cu")
    ),
    *(
        _alias(f"cuda{name}_v{2 + name.endswith('Info')}", f"cuda{name}")
        for name in (*_EDGE_DATA, "MemPrefetchAsync", "MemAdvise", "EventElapsedTime")
    ),
    *_each(
        Kind.FIELD,
        {
            "clockRate": "cudaDevAttrClockRate",
            "memoryClockRate": "cudaDevAttrMemoryClockRate",
            "deviceOverlap": "cudaDevAttrGpuOverlap",
            "kernelExecTimeoutEnabled": "cudaDevAttrKernelExecTimeout",
            "computeMode": "cudaDevAttrComputeMode",
            "maxTexture1DLinear": "cudaDevAttrMaxTexture1DLinearWidth",
            "singleToDoublePrecisionPerfRatio": "cudaDevAttrSingleToDoublePrecisionPerfRatio",
            "cooperativeMultiDeviceLaunch": "",
        },
    ),
    *_each(
        Kind.STATUS,
        {
            "CUFFT_INCOMPLETE_PARAMETER_LIST": "0xA",
            "CUFFT_PARSE_ERROR": "0xC",
            "CUFFT_LICENSE_ERROR": "0xF",
        },
    ),
    *_each(
        Kind.FUNCTOR,
        {
            "cub::Sum": "::cuda::std::plus<>",
            "cub::Difference": "::cuda::std::minus<>",
            "cub::Division": "::cuda::std::divides<>",
            "cub::Equality": "::cuda::std::equal_to<>",
            "cub::Inequality": "::cuda::std::not_equal_to<>",
        },
    ),
    _stand_in("cub::Max", "using Max = ::cuda::maximum<>;", "cuda/functional"),
    _stand_in("cub::Min", "using Min = ::cuda::minimum<>;", "cuda/functional"),
    _stand_in(
        "cub::CountingInputIterator",
        "template <class T, class Offset = ptrdiff_t>\nusing CountingInputIterator =\n"
        "    thrust::counting_iterator<T, thrust::use_default, thrust::use_default, Offset>;",
        "thrust/iterator/counting_iterator.h",
    ),
    _stand_in(
        "cub::ConstantInputIterator",
        "template <class T, class = void>\n"
        "using ConstantInputIterator = thrust::constant_iterator<T>;",
        "thrust/iterator/constant_iterator.h",
    ),
    _stand_in(
        "cub::TransformInputIterator",
        "template <class T, class Op, class Input, class = void>\n"
        "using TransformInputIterator = thrust::transform_iterator<Op, Input, T, T>;",
        "thrust/iterator/transform_iterator.h",
    ),
    _stand_in(
        "cub::DiscardOutputIterator",
        "template <class = void> using DiscardOutputIterator = thrust::discard_iterator<>;",
        "thrust/iterator/discard_iterator.h",
    ),
    _stand_in(
        "cub::Int2Type",
        "template <int N> struct Int2Type { enum { VALUE = N }; };",
    ),
    _stand_in(
        "cub::LaneId",
        "__device__ inline unsigned LaneId() { return ::cuda::ptx::get_sreg_laneid(); }",
        "cuda/ptx",
    ),
    _stand_in(
        "cub::FpLimits",
        "template <class T> struct FpLimits {\n"
        "  static __host__ __device__ T Max() { return ::cuda::std::numeric_limits<T>::max(); }\n"
        "  static __host__ __device__ T Lowest() { return -Max(); }\n"
        "};",
        "cuda/std/limits",
    ),
    _stand_in("cub::CTA_SYNC", "__device__ inline void CTA_SYNC() { __syncthreads(); }"),
    _stand_in(
        "cub::WARP_SYNC", "__device__ inline void WARP_SYNC(unsigned mask) { __syncwarp(mask); }"
    ),
    _stand_in(
        "cub::DivideAndRoundUp",
        "template <class N, class D>\n"
        "__host__ __device__ constexpr N DivideAndRoundUp(N n, D d) {\n"
        "  return static_cast<N>(n / d + (n % d != 0));\n}",
    ),
    _stand_in("CUB_MAX", "#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))"),
    _stand_in("CUB_MIN", "#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))"),
    _stand_in("CUB_QUOTIENT_FLOOR", "#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))"),
    _stand_in("CUB_QUOTIENT_CEILING", "#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))"),
    _stand_in(
        "CUB_ROUND_UP_NEAREST", "#define CUB_ROUND_UP_NEAREST(x, y) (((x) + (y) - 1) / (y) * y)"
    ),
    _stand_in("CUB_ROUND_DOWN_NEAREST", "#define CUB_ROUND_DOWN_NEAREST(x, y) ((x) / (y) * y)"),
    _stand_in(
        "thrust::unary_function",
        "template <class A, class R> struct unary_function {\n"
        "  using argument_type = A;\n  using result_type = R;\n};",
    ),
    _stand_in(
        "thrust::binary_function",
        "template <class A, class B, class R> struct binary_function {\n"
        "  using first_argument_type = A;\n  using second_argument_type = B;\n"
        "  using result_type = R;\n};",
    ),
    _stand_in("thrust::identity", _IDENTITY, "cuda/std/functional"),
    *(
        _stand_in(f"thrust::{name}", f"using ::cuda::std::{name};", "cuda/std/optional")
        for name in ("optional", "nullopt", "nullopt_t", "make_optional")
    ),
    *(
        _stand_in(
            f"thrust::{name}",
            "template <class F>\n"
            f"__host__ __device__ auto {name}(const F &f) {{ return ::cuda::std::not_fn(f); }}",
            "cuda/std/functional",
        )
        for name in ("not1", "not2")
    ),
    _stand_in("thrust::numeric_limits", "using ::cuda::std::numeric_limits;", "cuda/std/limits"),
    *_each(
        Kind.HEADER,
        {
            "cuda_surface_types.h cuda_texture_types.h": "cuda_runtime.h",
            "surface_functions.h texture_fetch_functions.h": "cuda_runtime.h",
            "cub/iterator/constant_input_iterator.cuh cub/iterator/counting_input_iterator.cuh": "",
            "cub/iterator/discard_output_iterator.cuh": "",
            "cub/iterator/transform_input_iterator.cuh cub/device/device_spmv.cuh": "",
            "cub/grid/grid_barrier.cuh cub/host/mutex.cuh": "",
            "cub/util_compiler.cuh cub/util_deprecated.cuh": "",
            "thrust/optional.h thrust/limits.h thrust/event.h thrust/future.h": "",
            "thrust/async/copy.h thrust/async/for_each.h thrust/async/reduce.h": "",
            "thrust/async/scan.h thrust/async/sort.h thrust/async/transform.h": "",
            "thrust/type_traits/remove_cvref.h thrust/type_traits/void_t.h": "",
        },
    ),
    *_each(
        Kind.GONE,
        {
            "cudaLaunchCooperativeKernelMultiDevice cudaLaunchParams this_multi_grid "
            "multi_grid_group cudaCooperativeLaunchMultiDeviceNoPreSync "
            "cudaCooperativeLaunchMultiDeviceNoPostSync cudaDevAttrCooperativeMultiDeviceLaunch": (
                "launch on each device with cudaLaunchCooperativeKernel"
            ),
            "cudaSetDoubleForDevice cudaSetDoubleForHost": "delete the call, which does nothing",
            "cudaMemcpyBatchAsync cudaMemcpy3DBatchAsync cuMemcpyBatchAsync cuMemcpy3DBatchAsync": (
                "leave out failIdx from CUDA 13 on"
            ),
            "cuCtxCreate_v3": "pass the affinity to cuCtxCreate_v4",
            "CU_TARGET_COMPUTE_101 CU_TARGET_COMPUTE_101A": "that architecture is now 110",
            "nvrtcGetNVVM nvrtcGetNVVMSize": "use nvrtcGetLTOIR and nvrtcGetLTOIRSize",
            "cusolverDnGeqrf cusolverDnGesvd cusolverDnGetrf cusolverDnGetrs cusolverDnPotrf "
            "cusolverDnPotrs cusolverDnSyevd cusolverDnSyevdx": "use its cusolverDnX… twin",
            "nppGetStream nppSetStream nppGetStreamContext nppGetStreamNumSMs "
            "nppGetStreamMaxThreadsPerSM": "fill an NppStreamContext, and call the _Ctx functions",
            "nppGetGpuName nppGetGpuNumSMs nppGetGpuDeviceProperties nppGetMaxThreadsPerBlock "
            "nppGetMaxThreadsPerSM": "ask cudaGetDeviceProperties",
            "cub::DeviceSpmv": "use cusparseSpMV",
            "cub::GridBarrier cub::GridBarrierLifetime": "use a cooperative grid group",
            "cub::Mutex": "use std::mutex",
            "cub::Swap": "use cuda::std::swap",
            "cub::min cub::max": "use cuda::std::min and cuda::std::max",
            _within("cub", "BFI ArrayWrapper BinaryFlip MakeBinaryFlip AliasTemporaries"): (
                "write your own"
            ),
            _within(
                "cub",
                "BAR CTA_SYNC_AND CTA_SYNC_OR WARP_ALL WARP_ANY WARP_BALLOT SHFL_IDX_SYNC IADD3 "
                "PRMT SHL_ADD SHR_ADD FMUL_RZ FFMA_RZ ThreadTrap WarpId LaneMaskLt LaneMaskLe "
                "LaneMaskGt LaneMaskGe",
            ): "use CUDA's own intrinsic, or cuda::ptx",
            _within("cub", "WarpReduceShfl WarpReduceSmem WarpScanShfl WarpScanSmem"): (
                "use cub::WarpReduce or cub::WarpScan, which choose between these"
            ),
            _within("thrust", "async device_event device_future event future when_all"): (
                "run the plain algorithm with thrust::cuda::par_nosync"
            ),
            _within("thrust", "unary_negate binary_negate"): "use thrust::not_fn",
            _within("thrust", "unary_traits binary_traits"): "use cuda::std::invoke_result",
            _within("thrust", "tuple_for_each tuple_transform tuple_subset"): (
                "use cuda::std::apply, or a fold"
            ),
            "thrust::null_type": "delete it, since a tuple needs no padding",
            _within("thrust", "void_t remove_cvref remove_cvref_t bad_optional_access"): (
                "use the one in cuda::std"
            ),
        },
    ),
]
BY_NAME = {removal.name: removal for removal in REMOVALS}
# How many arguments the batched copies took, with failIdx. CUDA 13 still has their names.
OLD_BATCH_ARGUMENTS = {"MemcpyBatchAsync": 9, "Memcpy3DBatchAsync": 5}

# Each of these classes of CUB lost an unused template parameter, which had this index.
ARCHITECTURE_PARAMETERS = {
    name: index
    for index, names in {
        2: "WarpReduce WarpScan BlockRakingLayout",
        3: "WarpExchange",
        4: "WarpLoad WarpStore WarpMergeSort BlockShuffle "
        "BlockAdjacentDifference BlockDiscontinuity",
        5: "BlockReduce BlockScan",
        6: "BlockLoad BlockStore BlockExchange BlockRadixRankMatch",
        7: "BlockHistogram",
        8: "BlockRadixRank",
        10: "BlockRadixSort",
    }.items()
    for name in names.split()
}

# The types of the driver's functions that have had only this one version.
DRIVER_TYPE_VERSIONS = {
    "PFN_cuTensorMapEncodeTiled": 12000,
    "PFN_cuTensorMapEncodeIm2col": 12000,
    "PFN_cuTensorMapReplaceAddress": 12000,
    "PFN_cuTensorMapEncodeIm2colWide": 12080,
}

OLDEST_ARCHITECTURE = 75


def is_dropped(architecture: int) -> bool:
    """Thor, which was 101, is 110 in CUDA 13."""
    return architecture < OLDEST_ARCHITECTURE or architecture == 101
