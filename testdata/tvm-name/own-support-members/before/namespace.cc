#include <tvm/runtime/nvtx.h>
namespace support { inline int Get() { return 1; } }
#define DEFAULT_SUPPORT() support::Get()
namespace tvm {
struct Item { int support; Item(); int Twice() const; };
Item::Item() : support(support::Get()) {}
int Item::Twice() const { return 2 * support + DEFAULT_SUPPORT(); }
enum class Level { none, support };
int Score(int support = 2);
}
