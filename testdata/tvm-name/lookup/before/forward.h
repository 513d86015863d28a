#pragma once
namespace tvm {
namespace runtime {
class NVTXScopedRange;
}  // namespace runtime
}  // namespace tvm

void Take(tvm::runtime::NVTXScopedRange* range);
