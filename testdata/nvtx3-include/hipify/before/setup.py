import torch
from torch.utils.cpp_extension import CUDAExtension

flags = ["-DWITH_HIP"] if torch.version.hip else []
extension = CUDAExtension("ops", ["ops.cu"], extra_compile_args=flags)
