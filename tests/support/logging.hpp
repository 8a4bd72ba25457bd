#pragma once

#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// `lines A B [HOST]` writes the JSON lines with the serial numbers from A up to B, ten a second.
// `idle A B` writes those seconds' health checks, which are the same on every host.
struct Logging : Sandbox {
  static std::string with_lines(std::string_view commands) {
    return R"sh(lines() { awk -v a="$1" -v b="$2" -v host="${3:-a}" 'BEGIN { for (i = a; i < b; i++) printf \
        "{\"ts\":%.1f,\"route\":\"/r%d\",\"latency_ms\":%d,\"host\":\"%s\",\"i\":%d}\n",
        1772359200 + i / 10, i % 3, 1 + i * 7919 % 97, host, i }'; }
      idle() { seq -f '{"ts":%.0f,"route":"/health","latency_ms":0}' $((1772359200 + $1)) $((1772359199 + $2)); }
      append() { latdb ingest --append --run p "$@"; }
      )sh" +
           std::string(commands);
  }
  std::string sh(std::string_view commands) const {
    return ok("exec 2>&1\n" + with_lines(commands));
  }
  std::string refusal(std::string_view commands) const { return error(with_lines(commands)); }

  std::string samples() const { return query("SELECT count(*) FROM samples"); }
  // Checks that the database is sound, and has so many lines, each once.
  void check_once(int count) const {
    CHECK(query("SELECT count(*), count(DISTINCT extra) FROM samples") ==
          fmt::format("{0}|{0}", count));
    CHECK(ok("latdb check") == "latency.db: ok\n");
  }
};

}  // namespace latdb::testing
