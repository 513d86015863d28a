#pragma once
namespace tvm {
inline bool support(int feature) { return feature > 0; }
}
