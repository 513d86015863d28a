__global__ void child() {}
__global__ void parent() { child<<<1, 1>>>(); }

#define LAUNCH() child<<<1, 1>>>()

void run() { return child<<<1, 1>>>(); }
