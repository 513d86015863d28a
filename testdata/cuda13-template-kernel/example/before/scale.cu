template <class T> __global__ void scale(T* data) {}

template __global__ void scale(float* data);
