#pragma once
namespace support {
inline int Twice(int n) { return 2 * n; }
}

namespace tvm {
inline int Four() { return support::Twice(2); }
}
