#include "bench/compare/records.hpp"

#include <fmt/compile.h>

#include <array>
#include <cmath>
#include <fstream>
#include <random>

#include "ext/base/error.hpp"

namespace latdb::bench {

void write_records(const std::string& path, const Records& records) {
  const bool as_json = path.ends_with(".jsonl");
  std::ofstream file(path, std::ios::binary);
  if (!as_json) {
    file << fmt::format("sample_id,wall_time_{0},kernel_time_{0},{1}\n",
                        records.in_nanoseconds ? "ns" : "us",
                        records.series_are_names ? "name" : "seq_len");
  }
  std::mt19937_64 random(records.seed);
  std::normal_distribution<double> normal(0, 0.5);
  fmt::memory_buffer line;
  for (std::int64_t id = 0; id < records.count; ++id) {
    const std::uint64_t series = random() % records.series;
    const std::uint64_t size = std::uint64_t{64} << (series % 8);
    const std::uint64_t seq_len = records.series == 8 ? size : series + 1;
    const double median = static_cast<double>(size) * (records.in_nanoseconds ? 8000 : 8);
    const std::int64_t wall = std::llround(median * std::exp(normal(random)));
    const std::int64_t kernel = wall * 4 / 5;
    line.clear();
    const auto out = std::back_inserter(line);
    if (as_json) {
      fmt::format_to(out,
                     FMT_COMPILE("{{\"sample_id\":{},\"wall_time_us\":{},\"kernel_time_us\":{},"
                                 "\"seq_len\":{}}}\n"),
                     id, wall, kernel, seq_len);
    } else {
      fmt::format_to(out, FMT_COMPILE("{},{},{},{}{}\n"), id, wall, kernel,
                     records.series_are_names ? "op" : "", seq_len);
    }
    file.write(line.data(), static_cast<std::streamsize>(line.size()));
  }
  if (!file.flush()) throw Error("cannot write {}", path);
}

void write_requests(const std::string& path, std::int64_t count, std::uint64_t seed,
                    bool has_causes) {
  constexpr std::array<std::string_view, 5> routes{"/login", "/search", "/users", "/orders",
                                                   "/items"};
  constexpr std::array<std::string_view, 3> regions{"eu", "us", "ap"};
  std::ofstream file(path, std::ios::binary);
  file << "timestamp,route,status,latency_ms,db_ms,host,customer,region,request_id\n";
  std::mt19937_64 random(seed);
  std::lognormal_distribution<double> milliseconds(2.5, 0.6);
  std::uniform_real_distribution<double> db_share(0.1, 0.7);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t ms = i * 86'400'000 / count;
    const std::uint64_t route = random() % routes.size();
    const int status = random() % 100 == 0 ? 503 : 200;
    double latency = milliseconds(random) * static_cast<double>(2 + route) / 2;
    const double in_database = latency * db_share(random);
    const std::uint64_t host = random() % 12;
    const std::uint64_t customer = random() % 400;
    const std::string_view region = regions[random() % regions.size()];
    const std::int64_t minute = ms / 60'000;
    if (has_causes && host == 7) latency *= 1.5;
    if (has_causes && customer == 123 && minute >= 12 * 60 + 10 && minute < 18 * 60) latency *= 8;
    if (has_causes && minute >= 20 * 60 && minute < 20 * 60 + 2) latency *= 8;
    file << fmt::format(
        FMT_COMPILE(
            "2026-03-01T{:02}:{:02}:{:02}.{:03}Z,{},{},{:.3f},{:.3f},h{:02},c{:03},{},{:016x}\n"),
        ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000, routes[route], status, latency,
        in_database, host, customer, region, random());
  }
  if (!file.flush()) throw Error("cannot write {}", path);
}

}  // namespace latdb::bench
