#define CHECK(call) (void)(call)
#define TWICE for (int i = 0; i < 2; ++i)
#ifdef VERBOSE
#define NOTE(text) puts(text);
#else
#define NOTE(text)
#endif

__global__ void step() {}

void run() {
  step<<<1, 1>>>();
  CHECK(cudaGetLastError());
  NOTE("once")
  step<<<2, 1>>>();
  CHECK(cudaGetLastError());
  TWICE {
    step<<<3, 1>>>();
    CHECK(cudaGetLastError());
  }
}
