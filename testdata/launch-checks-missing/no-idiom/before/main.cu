// A program with no checks.

__global__ void step() {}

int main() {
    step<<<1, 1>>>();
    return 0;
}
