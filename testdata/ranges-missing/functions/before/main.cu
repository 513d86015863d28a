#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#define HD __host__ __device__
#define HDI inline HD

__global__ void step() {}
HDI void both(int* p) { thrust::fill(thrust::device, p, p + 1, 0); }
void on_the_host(int* p) { thrust::fill(thrust::host, p, p + 1, 0); }

namespace app {
template <typename T>
struct Grid {
 public:
  Grid() : rows{1}, columns(2) {
    step<<<1, 1>>>();
  }
  ~Grid() { step<<<1, 1>>>(); }
  Grid& operator<<(int nvtx_range) {
    step<<<1, nvtx_range>>>();
    return *this;
  }
  auto size() const -> int;
  void operator()() try {
    step<<<1, 1>>>();
  } catch (...) {
  }
  int rows, columns;
};

template <typename T>
auto Grid<T>::size() const -> int
{
#ifdef WIDE
	step<<<2, 1>>>();
#endif
	return rows;
}
template struct Grid<int>;
}  // namespace app
