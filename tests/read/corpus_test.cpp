// Recorded output of real tools, against answers that a separate script computed from it.

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

std::vector<TsvRow> corpus_answers(const std::string& table) {
  return parse_tsv(read_file(data_path("corpus/" + table)));
}

bool is_empty_log(const std::string& file) { return file.find("_slat.") != std::string::npos; }

// Every file that has answers, as a run of its own path.
struct IngestedCorpus {
  IngestedCorpus() {
    for (const TsvRow& row : corpus_answers("expected.tsv")) {
      if (!is_empty_log(row.at("file"))) files.insert(row.at("file"));
    }
    std::string command = "set -e";
    for (const std::string& file : files) {
      command += "; latdb ingest --run " + file + " \"$DATA\"/corpus/" + file;
    }
    box.ok(command);
    // The series * is the whole file.
    const std::string figures =
        "count(wall_us) AS n, sum(failed) AS n_failed, min(wall_us) AS min_us, max(wall_us) AS "
        "max_us, avg(wall_us) AS mean_us, quantile(wall_us, 0.5) AS p50_us, quantile(wall_us, "
        "0.99) AS p99_us FROM samples";
    const std::string sql =
        "SELECT run, name, n, n_failed, min_us, max_us, mean_us, p50_us, p99_us FROM "
        "latency_report UNION ALL SELECT run, '*', " +
        figures + " GROUP BY run";
    for (const TsvRow& row : parse_tsv(box.ok("latdb sql --format tsv " + shell_quote(sql)))) {
      REQUIRE(series.emplace(row.at("run") + " " + row.at("name"), row).second);
    }
  }

  Sandbox box;
  std::set<std::string> files;
  std::map<std::string, TsvRow> series;
};

const IngestedCorpus& ingested_corpus() {
  static const IngestedCorpus corpus;
  return corpus;
}

std::string series_in(const TsvRow& answer) {
  return answer.at("file") + " " + answer.at("series");
}

}  // namespace

TEST_CASE("every series of the corpus has its known count and times") {
  std::map<std::string, TsvRow> unchecked = ingested_corpus().series;
  for (const TsvRow& answer : corpus_answers("expected.tsv")) {
    const std::string series = series_in(answer);
    CAPTURE(series);
    if (is_empty_log(answer.at("file"))) {
      CHECK_CONTAINS(Sandbox().error("latdb ingest \"$DATA\"/corpus/" + answer.at("file")),
                     "no samples: the file is empty, as fio's slat logs are");
      continue;
    }
    REQUIRE(unchecked.contains(series));
    const TsvRow found = unchecked.extract(series).mapped();
    CHECK(found.at("n") == answer.at("n"));
    for (const std::string column : {"min_us", "max_us", "mean_us", "p50_us", "p99_us"}) {
      CAPTURE(column);
      if (answer.at("n") == "0") {
        CHECK(found.at(column).empty());
      } else {
        // The answers have ten digits.
        const double wanted = std::stod(answer.at(column));
        CHECK(std::abs(std::stod(found.at(column)) - wanted) <= wanted * 1e-9);
      }
    }
  }
  // No series is made up. hey names none, so its answers are for the whole file.
  for (const auto& left : unchecked) {
    const bool is_whole_file = left.first.ends_with(" *") || left.first.ends_with(".csv latency");
    CHECK_MESSAGE(is_whole_file, left.first);
  }
}

TEST_CASE("the corpus has its known failures and no others") {
  std::map<std::string, std::string> wanted;
  for (const TsvRow& answer : corpus_answers("expected.tsv")) {
    if (!is_empty_log(answer.at("file"))) wanted[series_in(answer)] = "0";
  }
  for (const TsvRow& answer : corpus_answers("expected-failures.tsv")) {
    wanted[series_in(answer)] = answer.at("n_failed");
  }
  for (const auto& entry : wanted) {
    CAPTURE(entry.first);
    CHECK(ingested_corpus().series.at(entry.first).at("n_failed") == entry.second);
  }
}

TEST_CASE("no corpus file is taken for another format") {
  const IngestedCorpus& corpus = ingested_corpus();
  std::string wanted;
  for (const std::string& file : corpus.files) {
    std::string format = file.substr(0, file.find('/'));
    if (format == "k6") format += file.ends_with(".csv.gz") ? "-csv" : "-json";
    if (format == "trace") format = "chrome-trace";
    wanted += (wanted.empty() ? "" : "\n") + file + "|" + format;
  }
  CHECK(corpus.box.query("SELECT run, format FROM sources ORDER BY run") == wanted);
}

TEST_CASE("the corpus's summaries say how to record samples") {
  const Sandbox box;
  for (const std::string side : {"base", "head"}) {
    CHECK_CONTAINS(box.error("latdb ingest \"$DATA\"/corpus/k6/" + side + ".summary.json"),
                   "k6's summary. Record raw samples with: k6 run --out json=FILE");
    CHECK_CONTAINS(box.error("latdb ingest \"$DATA\"/corpus/fio/" + side + ".summary.json"),
                   "fio's summary. Record raw samples with: fio --write_lat_log=PREFIX");
  }
}

TEST_CASE("base and head of each tool pair, but for what one side lacks") {
  const auto unpaired = [](const std::string& base, const std::string& head) {
    return ingested_corpus().box.query(
        "SELECT group_concat(name, ', ') FROM (SELECT name FROM distributions WHERE run IN ('" +
        base + "', '" + head +
        "') GROUP BY name, seq_len, labels HAVING count(DISTINCT run) = 1 ORDER BY name)");
  };
  CHECK(unpaired("gbench/base.json", "gbench/head.json") == "BM_LegacyCodec, BM_NewCodec");
  CHECK(unpaired("gobench/base.txt", "gobench/head.txt") == "BenchmarkLegacy-2");
  CHECK(unpaired("pytest-benchmark/base.json", "pytest-benchmark/head.json") ==
        "test_text.py::test_casefold");
  CHECK(unpaired("k6/base.json.gz", "k6/head.csv.gz") == "legacy, recs");
  CHECK(unpaired("nginx/base.access.log", "nginx/head.kv.log") == "/legacy, /recs");
  CHECK(unpaired("trace/base.json", "trace/head.json") == "fs.sync.stat");
  CHECK(unpaired("fio/base_oltp_lat.1.log", "fio/head_oltp_lat.1.log").empty());
}

TEST_CASE("fio's jobs and kinds of latency stay apart in one run") {
  const Sandbox box;
  box.ok("latdb ingest --run base \"$DATA\"/corpus/fio/base_*_{lat,clat}.?.log");
  CHECK(box.query("SELECT name, labels, n FROM latency_report ORDER BY labels, name") ==
        R"(read|{"job":"1","log":"clat"}|703
write|{"job":"1","log":"clat"}|297
read|{"job":"1","log":"lat"}|703
write|{"job":"1","log":"lat"}|297
read|{"job":"2","log":"clat"}|500
read|{"job":"2","log":"lat"}|500)");
}
