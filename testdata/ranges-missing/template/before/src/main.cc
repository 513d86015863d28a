struct Zone {
  Zone(const char*, int, unsigned) {}
};

namespace app {
constexpr int twice(int x) { return 2 * x; }
long double operator""_km(long double x) {
  return x;
}
}  // namespace app

int main() {}
