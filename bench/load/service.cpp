// The program whose history races.sh bisects. It handles 600 requests, and prints each one's time.
// The commits change the two constants.
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

constexpr int checksum_steps = 10000;
constexpr int eviction_steps = 0;

[[gnu::always_inline]] inline std::uint64_t mix(std::uint64_t state, int steps) {
  for (int i = 0; i < steps; ++i) state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15;
  return state;
}

[[gnu::noinline]] std::uint64_t parse(std::uint64_t state) { return mix(state + 1, 18000); }
[[gnu::noinline]] std::uint64_t checksum(std::uint64_t state) {
  return mix(state + 2, checksum_steps);
}
[[gnu::noinline]] std::uint64_t render(std::uint64_t state) { return mix(state + 3, 12000); }
[[gnu::noinline]] std::uint64_t evict(std::uint64_t state) {
  return mix(state + 4, eviction_steps);
}

}  // namespace

int main() {
  std::vector<std::chrono::duration<double, std::micro>> times(600);
  volatile std::uint64_t state = 1;
  for (std::size_t request = 0; request < times.size(); ++request) {
    const auto start = std::chrono::steady_clock::now();
    state = render(checksum(parse(state)));
    if (request % 32 == 0) state = evict(state);
    times[request] = std::chrono::steady_clock::now() - start;
  }
  for (const auto time : times) std::printf("name=request wall_us=%.3f\n", time.count());
}
