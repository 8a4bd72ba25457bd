// Seeded random selections of seeded random logs. Every way to store a run must give the same
// bytes, and those must be what plain SQL makes of the rows.

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <random>

#include "ext/base/text.hpp"
#include "src/store/file/database.hpp"
#include "tests/support/sandbox.hpp"

namespace {

// An option of slices(), and the same as SQL over `samples`.
struct Asked {
  const char* option;
  const char* sql;
};

constexpr Asked random_filters[] = {
    {"--where host=h1", "extra ->> 'host' = 'h1'"},
    {"--where host!=h1", "extra ->> 'host' IS NOT 'h1'"},
    {"--where host=", "extra ->> 'host' IS NULL"},
    {"--where id=r*7", "extra ->> 'id' GLOB 'r*7'"},
    {"--where name=p*", "name GLOB 'p*'"},
    {"--where seq_len>=20", "seq_len >= 20"},
    {"--where status=500", "extra ->> 'status' = 500"},
    {"--where failed=0", "NOT failed"},
    {"--where wall_us<=2.5ms", "wall_us <= 2500"},
    {"--where db.wait_ms>3", "extra ->> '$.db.wait_ms' > 3"},
    {"--since 2026-03-01T00:03:00Z", "ts >= 1772323380"},
    {"--until 2026-03-01T00:07:30Z", "ts < 1772323650"},
    {"--since 90s", "ts >= (SELECT max(ts) - 90 FROM samples)"},
};

// The SQL gives the label's text.
constexpr Asked random_groupings[] = {
    {"--by host", "extra ->> 'host'"},
    {"--by status", "extra -> 'status'"},
    {"--by id", "extra ->> 'id'"},
    {"--by source", "source"},
    {"--by seq_len:15", "iif(seq_len < 15, '(-inf,15)', '[15,inf)')"},
    {"--by size:pow2",
     "CASE WHEN extra ->> 'size' >= 4 THEN '[4,8)' WHEN extra ->> 'size' >= 2 THEN '[2,4)' "
     "WHEN extra ->> 'size' = 1 THEN '[1,2)' ELSE '[0,0]' END"},
};

constexpr Asked random_metrics[] = {
    {"--metric wall_us", "wall_us"},
    {"--metric db.wait", "CAST(round((extra ->> '$.db.wait_ms') * 1000) AS INTEGER)"},
    {"--metric size", "extra ->> 'size'"},
};

std::string random_log(std::mt19937_64& random, int records, bool has_fractions) {
  const auto below = [&](std::uint64_t end) { return random() % end; };
  std::string log;
  for (int i = 0; i < records; ++i) {
    // The rare series gets no blocks, and so is read from its rows beside the others.
    log += fmt::format(R"({{"name":"{}","seq_len":{},"latency_us":{}{},"status":{},"size":{})",
                       below(100) == 0 ? "rare"
                       : below(8) == 0 ? "put"
                                       : "get",
                       below(8) == 0 ? 20 : 10, below(5000),
                       has_fractions && below(50) == 0 ? ".25" : "", below(20) == 0 ? 500 : 200,
                       below(8));
    if (below(30) > 0)
      log += fmt::format(R"(,"ts":{}.{:03})", 1'772'323'200 + i * 600 / records, below(1000));
    if (below(10) > 0) log += fmt::format(R"(,"host":"h{}")", below(3));
    if (below(4) > 0) log += fmt::format(R"(,"db":{{"wait_ms":{}.{}}})", below(9), below(100));
    log += fmt::format(",\"id\":\"r{}\"}}\n", i);
  }
  return log;
}

void check_random_selection(latdb::Database& database, std::mt19937_64& random, bool is_small) {
  const auto any_of = [&](std::span<const Asked> choices) {
    return choices[random() % choices.size()];
  };
  Asked by = any_of(random_groupings);
  while (!is_small && std::string_view(by.option) == "--by id") by = any_of(random_groupings);
  const Asked metric = any_of(random_metrics);
  std::string options = fmt::format("'{}', '{}'", by.option, metric.option);
  std::string condition = "run = 'rows'";
  for (std::uint64_t filters = random() % 3; filters > 0; --filters) {
    const Asked filter = any_of(random_filters);
    options += fmt::format(", '{}'", filter.option);
    condition += fmt::format(" AND {}", filter.sql);
  }
  const bool has_windows = random() % 3 == 0;
  if (has_windows) options += ", '--every 2m'";
  CAPTURE(options);

  const auto sliced = [&](const char* run, const char* last_column) {
    return database.texts(
        fmt::format("SELECT json_array(source, (SELECT value FROM json_each(labels)), "
                    "window_start, n_samples, n, n_failed, "
                    "hex(wall_dist), {}) FROM slices('{}', {}) ORDER BY 1",
                    last_column, run, options));
  };
  CHECK(sliced("rows", "0") ==
        database.texts(fmt::format(
            "SELECT json_array(source, key || '', start, count(*), count(value), sum(failed), "
            "hex(distribution(value)), 0) FROM (SELECT source, failed, {} AS key, {} AS value, {} "
            "AS start FROM samples WHERE {}) "
            "GROUP BY source, key, start ORDER BY 1",
            by.sql, metric.sql,
            has_windows
                ? "strftime('%Y-%m-%dT%H:%M:%SZ', CAST(ts AS INTEGER) / 120 * 120, 'unixepoch')"
                : "NULL",
            condition)));
  const std::vector<std::string> from_rows = sliced("rows", "hex(wall_order)");
  for (const char* run : {"cached", "packed", "never_rows"}) {
    CAPTURE(run);
    CHECK(sliced(run, "hex(wall_order)") == from_rows);
  }
}

}  // namespace

TEST_CASE("a slice is the same from rows, cached blocks and packed blocks, and is what SQL gives") {
  for (const auto& [records, selections] : {std::pair{600, 40}, {2500, 14}, {23'000, 2}}) {
    std::mt19937_64 random(static_cast<std::uint64_t>(records));
    const latdb::testing::Sandbox box;
    box.write("1.jsonl", random_log(random, records, false));
    box.write("2.jsonl", random_log(random, 500, true));
    box.ok(R"(latdb ingest --run rows ?.jsonl; sqlite3 latency.db 'DELETE FROM latdb_block'
              latdb ingest --run never_rows --pack ?.jsonl
              latdb ingest --run cached ?.jsonl; latdb ingest --run packed ?.jsonl; latdb pack packed; latdb check)");
    latdb::Database database(box.path("latency.db"), SQLITE_OPEN_READONLY);
    REQUIRE(database.value("SELECT count(*) FROM latdb_block WHERE NOT packed").integer() >
            (records > 20'000 ? 4 : 1));
    for (int i = 0; i < selections; ++i) check_random_selection(database, random, records < 1000);
  }
}
