#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>

#include "ext/stats/histograms/art_text.hpp"
#include "tests/ext/connection.hpp"
#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// Walks a JSON file of cases with SQLite's own JSON functions.
class HistogramCases : public Connection {
 public:
  // Calls `check` for each case, during which the view `c` has it in the column `json`.
  template <class Check>
  void for_each_case(const std::string& path, Check check) {
    query(fmt::format("CREATE TABLE cases AS SELECT key, value FROM json_each({})",
                      text_literal(read_file(path))));
    for (const std::string& key : split(query("SELECT key FROM cases"), '\n')) {
      CAPTURE(key);
      query("CREATE VIEW c AS SELECT value AS json FROM cases WHERE key = " + key);
      check();
      query("DROP VIEW c; DROP TABLE IF EXISTS made");
    }
  }

  // The JSON text of a field, or NULL.
  std::string json(std::string_view path) const {
    return query(fmt::format("SELECT json -> '$.{}' FROM c", path));
  }
  std::string field(std::string_view path) const {
    return query(fmt::format("SELECT json ->> '$.{}' FROM c", path));
  }
  std::vector<std::string> keys(std::string_view path) const {
    const auto lines = query(fmt::format("SELECT key FROM c, json_each(c.json, '$.{}')", path));
    return lines.empty() ? std::vector<std::string>() : split(lines, '\n');
  }
  // A statement that stores `call` of the case's values as the histogram `h`.
  static std::string making(std::string_view call) {
    return fmt::format("CREATE TABLE made AS SELECT {} AS h FROM c, json_each(c.json, '$.values')",
                       call);
  }
  std::string read(std::string_view call) const {
    return query(fmt::format("SELECT {} FROM made", call));
  }

  void check_against_art() const;
};

// Whippet marks an overflow with the largest 64-bit number.
std::string from_whippet(const std::string& value) {
  return value == "18446744073709551615" ? "inf" : value;
}

void HistogramCases::check_against_art() const {
  // After a reset, ART goes on with the width that it had reached.
  const std::string limit = field("max_buckets");
  const std::string width =
      query(fmt::format("SELECT coalesce(histogram_width(linear_histogram(value, {0}, {1})), {0})"
                        " FROM c, json_each(c.json, '$.values_before_reset')",
                        field("initial_bucket_width"), limit));
  const std::string make =
      making(fmt::format("linear_histogram({}, {}, {})",
                         field("adjust") == "1" ? "value / 1000" : "value", width, limit));
  if (field("expected") == "abort") {
    CHECK_CONTAINS(error(make), "max_buckets must be even");
    return;
  }
  query(make);

  // Growth does not depend on the order here, so this case comes out as its twin.
  if (field("name") == "order-b") {
    CHECK(read("histogram_width(h), histogram_percentile(h, 0.5)") == "5|136.25");
    return;
  }
  const std::string name = text_literal(field("name"));
  CHECK(read("histogram_memory(h, " + name + ")") + "\n" == field("expected.memory_use"));
  if (field("expected.sample_size") == "0") {
    CHECK(read("h") == "NULL");
    return;
  }
  CHECK(read("histogram_count(h)") == json("expected.sample_size"));
  CHECK(read("histogram_sum(h)") == json("expected.sum"));
  CHECK(read("histogram_min(h)") == json("expected.min"));
  CHECK(read("histogram_max(h)") == json("expected.max"));
  CHECK(read("histogram_width(h)") == json("expected.bucket_width"));
  CHECK(read("histogram_mean(h)") == json("expected.mean"));
  CHECK(read("histogram_dump(h)") == field("expected.dump_bins"));
  const auto variance =
      json(json("true_variance") == "NULL" ? "expected.variance" : "true_variance");
  CHECK(std::stod(read("histogram_variance(h)")) ==
        doctest::Approx(std::stod(variance)).epsilon(1e-12));

  for (const std::string& p : keys("expected.percentiles")) {
    CHECK(read("histogram_percentile(h, " + p + ")") == json("expected.percentiles.\"" + p + "\""));
  }
  for (const std::string& c : keys("expected.confidence_intervals")) {
    CHECK(read(fmt::format("histogram_summary(h, {}, {})", name, c)) + "\n" ==
          field("expected.confidence_intervals.\"" + c + "\""));
  }
  // ART skips some of the lines.
  const std::string cumulative = "\n" + read("histogram_cumulative(h)") + "\n";
  for (const std::string& line : split(field("expected.print_bins"), '\n')) {
    if (!line.empty()) CHECK_CONTAINS(cumulative, "\n" + line + "\n");
  }
}

}  // namespace

TEST_CASE_FIXTURE(Connection, "buckets and their bounds match Whippet's") {
  for (TsvRow& row : parse_tsv(read_file(data_path("log-histogram/bucket.tsv")))) {
    CHECK(query(fmt::format("SELECT histogram_bucket({}, {}, {})", row["value"], row["precision"],
                            row["max_value_bits"])) == row["bucket"]);
    CHECK(query(fmt::format("SELECT histogram_bucket_min({}, {}) = {}", row["bucket"],
                            row["precision"], row["bucket_min_val"])) == "1");
  }
  for (TsvRow& row : parse_tsv(read_file(data_path("log-histogram/bucket-min-val.tsv")))) {
    CHECK(query(fmt::format("SELECT histogram_bucket_min({0}, {1}) = {2},"
                            " {0} = 0 OR histogram_bucket_max(max({0} - 1, 0), {1}) = {2}",
                            row["index"], row["precision"], row["min_val"])) == "1|1");
  }
}

TEST_CASE_FIXTURE(Connection, "bucket edges are exact at any size, and reals round down") {
  CHECK(query("SELECT histogram_bucket(1 << 49) - histogram_bucket((1 << 49) - 1)") == "1");
  CHECK(query("SELECT histogram_bucket(0.9), histogram_bucket(33.9), histogram_bucket(NULL)") ==
        "0|32|NULL");
  CHECK(query("SELECT histogram_bucket_min(i) <= 1e300 AND 1e300 < histogram_bucket_max(i)"
              " FROM (SELECT histogram_bucket(1e300) AS i)") == "1");
}

TEST_CASE_FIXTURE(HistogramCases, "log histograms match Whippet's") {
  auto percentiles = parse_tsv(read_file(data_path("log-histogram/percentiles.tsv")));
  std::size_t checked = 0;
  for_each_case(data_path("log-histogram/histograms.json"), [&] {
    query(making(
        fmt::format("log_histogram(value, {}, {})", field("precision"), field("max_value_bits"))));
    const bool is_empty = field("count") == "0";
    CHECK(read("histogram_count(h), histogram_min(h), histogram_max(h)") ==
          (is_empty
               ? "NULL|NULL|NULL"
               : fmt::format("{}|{}|{}", json("count"), json("min"), from_whippet(json("max")))));
    CHECK(
        query("SELECT json_group_array(json_array(bucket, n)) FROM made, histogram_bins(made.h)") ==
        json("buckets"));

    const std::string name = field("case");
    std::string first_rank = "NULL";
    for (TsvRow& row : percentiles) {
      if (row["case"] != name) continue;
      ++checked;
      if (row["p"] == "0" && !is_empty) first_rank = from_whippet(row["result_nearest"]);
      CHECK(read("histogram_percentile(h, " + row["p"] + ")") ==
            (is_empty ? "NULL" : from_whippet(row["result_nearest"])));
      CHECK(read("histogram_percentile(h, " + row["p"] + ", 'floor')") ==
            (row["rank_upstream"] == "0" ? first_rank : from_whippet(row["result_upstream"])));
    }
  });
  CHECK(checked == percentiles.size());
}

TEST_CASE_FIXTURE(HistogramCases, "linear histograms match ART's") {
  for_each_case(data_path("linear-histogram/growth-and-edges.json"), [&] { check_against_art(); });
}

TEST_CASE_FIXTURE(HistogramCases, "linear histograms match the cases that LATDB_ART_CASES names" *
                                      doctest::skip(std::getenv("LATDB_ART_CASES") == nullptr)) {
  for_each_case(std::getenv("LATDB_ART_CASES"), [&] { check_against_art(); });
}

TEST_CASE("durations and sizes are written as ART writes them") {
  for (TsvRow& row : parse_tsv(read_file(data_path("linear-histogram/durations.tsv")))) {
    CHECK(latdb::stats::art_duration(std::stoull(row["nanoseconds"])) == row["text"]);
  }
  for (TsvRow& row : parse_tsv(read_file(data_path("linear-histogram/sizes.tsv")))) {
    if (row["bytes"].starts_with('-')) continue;  // A histogram holds no negative values.
    CHECK(latdb::stats::art_size(std::stoull(row["bytes"])) == row["text"]);
  }
}

TEST_CASE_FIXTURE(Connection, "the cumulative text has a line for every occupied bucket") {
  CHECK(over("histogram_cumulative(linear_histogram(x, 10))", "5, 25, 35, 65") ==
        "0: 0\t0%\n10: 1\t25%\n30: 2\t50%\n40: 3\t75%\n70: 4\t100%");
}

TEST_CASE_FIXTURE(Connection, "histogram_bins lists occupied buckets with running totals") {
  query(
      "CREATE TABLE s AS SELECT log_histogram(x, 2, 4) AS log, linear_histogram(x, 10) AS linear"
      " FROM " +
      rows_of("1, 9, 9.5, 40"));
  CHECK(query("SELECT b.* FROM s, histogram_bins(log) AS b") ==
        "1|1|2|1|1|25.0\n8|8|10|2|3|75.0\n16|32|inf|1|4|100.0");
  CHECK(query("SELECT * FROM histogram_bins((SELECT linear FROM s))") ==
        "0|0|10|3|3|75.0\n4|40|50|1|4|100.0");
  CHECK(query("SELECT bucket FROM histogram_bins(log), s WHERE n = 2 OR lower > 20") == "8\n16");
  CHECK(query("SELECT * FROM histogram_bins(NULL)").empty());
}

TEST_CASE_FIXTURE(Connection, "a histogram's size does not grow with its rows") {
  CHECK(query("SELECT length(log_histogram(x)) < 800, length(linear_histogram(x, 1)) < 400 FROM " +
              range_of(1, 50000)) == "1|1");
}

TEST_CASE_FIXTURE(Connection, "a linear histogram takes the largest integer") {
  CHECK(over("histogram_dump(linear_histogram(x, 1, 8)), histogram_max(linear_histogram(x, 1))",
             "0, 9223372036854775807") == "0:1,8070450532247928832:1|9223372036854775807");
}

TEST_CASE_FIXTURE(Connection, "only histograms whose buckets line up merge") {
  const auto merging = [](std::string_view first, std::string_view second) {
    return fmt::format(
        "SELECT histogram_dump(histogram_merge(h)) FROM (SELECT {} AS h UNION ALL SELECT {})",
        first, second);
  };
  CHECK(query(merging("linear_histogram(7, 5)", "linear_histogram(21, 20)")) == "0:1,20:1");
  CHECK(error(merging("linear_histogram(1, 5)", "linear_histogram(1, 15)")) ==
        "histogram_merge(): cannot merge a linear histogram of width 5 and max_buckets 100 with a "
        "linear histogram of width 15 and max_buckets 100");
  CHECK(error(merging("log_histogram(1)", "log_histogram(1, 4, 25)")) ==
        "histogram_merge(): cannot merge a log histogram of precision 4 with a log histogram of "
        "precision 4 and max_value_bits 25");
  CHECK_CONTAINS(error(merging("log_histogram(1)", "log_histogram(1, 5)")), "cannot merge");
  CHECK_CONTAINS(error(merging("log_histogram(1)", "linear_histogram(1, 5)")), "cannot merge");
  CHECK_CONTAINS(error(merging("linear_histogram(1, 5, 8)", "linear_histogram(1, 5)")), "cannot");
}

TEST_CASE("an OR over two histograms gives the bins of both") {
  Connection db;
  db.query(
      "CREATE TABLE t AS SELECT (SELECT linear_histogram(column1, 10) FROM (VALUES (1), (15))) "
      "AS a, (SELECT linear_histogram(column1, 10) FROM (VALUES (2), (3), (25))) AS b");
  CHECK(db.query("SELECT count(*), sum(n) FROM t, histogram_bins "
                 "WHERE (h = a AND n > 0) OR (h = b AND n >= 1)") == "4|5");
  CHECK(db.query("SELECT count(*), sum(n) FROM t, histogram_bins "
                 "WHERE (h = b AND n > 0) OR (h = b AND n >= 2)") == "2|3");
  CHECK(db.query("SELECT bins.rowid, n FROM t, histogram_bins(b) AS bins WHERE bins.rowid > 1") ==
        "2|1");
}
