// Records this machine's noise for gate_replay. bench/noise/README.md describes the result.
//
//   noise_record ROUNDS >recording.tsv
//   noise_record ROUND ROLE             one execution, which the first form starts as a process

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <functional>
#include <map>
#include <random>

#include "ext/values/decimal.hpp"

namespace latdb {
namespace {

constexpr int operations = 500;

// Each role runs next to the base that it is compared with.
constexpr std::array roles{"same",  "base1", "plus10", "base2", "tail",  "rare",
                           "base3", "burst", "wide",   "base4", "faster"};

// How much work an operation does, in hundredths of the usual. One in ten is heavy in every role.
int work_of(std::string_view role, int operation) {
  const bool is_heavy = operation % 10 == 3;
  const int work = is_heavy ? 120 + operation % 7 * 4 : 100;
  if (role == "plus10") return work * 11 / 10;
  if (role == "tail" && operation % 33 == 7) return work * 2;
  if (role == "rare" && operation % 170 == 50) return work * 10;
  if (role == "burst" && operation >= 300 && operation < 310) return work * 3;
  if (role == "wide" && is_heavy) return work * 12 / 10;
  if (role == "faster" && !is_heavy) return work * 7 / 10;
  return work;
}

// `step` is a hundredth of a usual operation.
void measure(std::string_view round, std::string_view role, std::string_view series,
             const std::function<void()>& step) {
  std::array<std::int64_t, operations> times{};
  for (int operation = -20; operation < operations; ++operation) {
    const int work = work_of(role, std::max(operation, 0));
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < work; ++i) step();
    const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
    times[static_cast<std::size_t>(std::max(operation, 0))] = taken.count();
  }
  fmt::print("{}\t{}\t{}\t{}\n", round, role, series, fmt::join(times, "\t"));
}

void execute(std::string_view round, std::string_view role) {
  std::minstd_rand random(7);
  volatile std::uint64_t sink = 0;

  std::map<std::uint64_t, std::uint64_t> tree;
  while (tree.size() < 20'000) tree.emplace(random(), 1);
  measure(round, role, "tree", [&] { sink = tree.lower_bound(random() / 2)->first; });

  measure(round, role, "format", [&] {
    sink =
        fmt::format("{} {:.3f} {:>40}", random(), static_cast<double>(random()) / 7, role).size();
  });

  const std::array<unsigned char, 512> block{};
  measure(round, role, "checksum", [&] { sink = adler32(random(), block.data(), block.size()); });

  measure(round, role, "math", [&] {
    auto x = static_cast<double>(random());
    for (int i = 0; i < 4; ++i) x = std::log(2 + std::sin(x)) * 100;
    sink = static_cast<std::uint64_t>(x);
  });

  sqlite3* database = nullptr;
  sqlite3_stmt* lookup = nullptr;
  sqlite3_open(":memory:", &database);
  sqlite3_exec(database,
               "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) "
               "SELECT i FROM n; BEGIN",
               nullptr, nullptr, nullptr);
  sqlite3_prepare_v2(database, "SELECT i FROM t WHERE rowid = ?", -1, &lookup, nullptr);
  measure(round, role, "query", [&] {
    sqlite3_bind_int(lookup, 1, static_cast<int>(random() % 5000));
    sqlite3_step(lookup);
    sqlite3_reset(lookup);
  });
  sqlite3_finalize(lookup);
  sqlite3_close(database);

  const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  std::array<char, 256> buffer{};
  measure(round, role, "read",
          [&] { sink = static_cast<std::uint64_t>(read(zeros, buffer.data(), buffer.size())); });
  close(zeros);
}

int record(std::int64_t rounds) {
  fmt::print("round\trole\tseries\ttimes_ns\n");
  std::fflush(stdout);
  std::array order = roles;
  for (std::int64_t round = 0; round < rounds; ++round) {
    for (const char* const role : order) {
      if (fork() == 0) {
        execl("/proc/self/exe", "noise_record", std::to_string(round).c_str(), role, nullptr);
        _exit(2);
      }
      if (int status = 0; wait(&status) < 0 || status != 0) return 2;
    }
    std::ranges::reverse(order);
  }
  return 0;
}

}  // namespace
}  // namespace latdb

int main(int argc, char** argv) {
  if (argc == 3) {
    latdb::execute(argv[1], argv[2]);
    return 0;
  }
  if (const auto rounds = argc == 2 ? latdb::parse_digits(argv[1]) : std::nullopt)
    return latdb::record(*rounds);
  std::fputs("usage: noise_record ROUNDS\n", stderr);
  return 2;
}
