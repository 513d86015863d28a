template <class T> __global__ void scale(T* data);

void run(float* data) { scale<<<1, 1>>>(data); }
