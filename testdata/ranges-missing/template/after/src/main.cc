struct Zone {
  Zone(const char*, int, unsigned) {}
};

namespace app {
constexpr int twice(int x) { return 2 * x; }
long double operator""_km(long double x) {
  Zone nvtx_range("app::operator\"\"_km", 1057, 0xFF4464CD);
  return x;
}
}  // namespace app

int main() {}
