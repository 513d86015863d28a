#include <tvm/runtime/nvtx.h>
static int support = 3;
#define LEAST() (support + 1)
namespace tvm {
struct Rule { Rule(); Rule(int n) : support(n) {} int support, twice, copy; };
Rule::Rule() : support{1}, twice(2 * support), copy{support} {}
int Least() { return support + LEAST(); }
}
