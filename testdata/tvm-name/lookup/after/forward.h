#pragma once
namespace tvm {
namespace support {
class NVTXScopedRange;
}  // namespace support
}  // namespace tvm

void Take(tvm::support::NVTXScopedRange* range);
