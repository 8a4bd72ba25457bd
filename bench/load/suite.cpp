// A Google Benchmark suite for races.sh. WORK_PCT in the environment scales each benchmark's work.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

std::size_t work() {
  const char* const percent = std::getenv("WORK_PCT");
  return percent == nullptr ? 100 : std::stoul(percent);
}

std::vector<std::uint64_t> scrambled(std::size_t count) {
  std::vector<std::uint64_t> values(count);
  std::uint64_t state = 1;
  for (std::uint64_t& value : values) value = state = state * 6364136223846793005 + 1;
  return values;
}

// One iteration does `step` work() times.
void repeat(benchmark::State& state, const auto& step) {
  const std::size_t times = work();
  while (state.KeepRunning()) {
    for (std::size_t i = 0; i < times; ++i) benchmark::DoNotOptimize(step());
  }
}

void multiply(benchmark::State& state) {
  std::uint64_t hash = 1;
  repeat(state, [&] {
    for (int i = 0; i < 1000; ++i) hash = (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15;
    return hash;
  });
}

void sort_numbers(benchmark::State& state) {
  const std::vector<std::uint64_t> values = scrambled(256);
  repeat(state, [&] {
    std::vector<std::uint64_t> copy = values;
    std::sort(copy.begin(), copy.end());
    return copy.front();
  });
}

void print_numbers(benchmark::State& state) {
  const std::vector<std::uint64_t> values = scrambled(64);
  repeat(state, [&] {
    std::string text;
    for (const std::uint64_t value : values) text += std::to_string(value);
    return text.size();
  });
}

// Its 3 MB of nodes share the caches with whatever else runs.
void search_tree(benchmark::State& state) {
  const std::vector<std::uint64_t> keys = scrambled(65'536);
  std::map<std::uint64_t, std::uint64_t> tree;
  for (const std::uint64_t key : keys) tree[key] = key;
  std::size_t next = 0;
  repeat(state, [&] { return tree.find(keys[next++ % keys.size()])->second; });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("multiply", multiply);
  benchmark::RegisterBenchmark("sort_numbers", sort_numbers);
  benchmark::RegisterBenchmark("print_numbers", print_numbers);
  benchmark::RegisterBenchmark("search_tree", search_tree);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
