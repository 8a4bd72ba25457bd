// Histograms, --count, and the samples that a stall held back.

#include <doctest/doctest.h>

#include <random>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* bucket_remark = "only as fine as its buckets";

struct CountedFiles : ToolFiles {
  std::string percentiles(const std::string& name, const std::string& in_file_units) const {
    std::string columns = "count(*)";
    for (const char* const fraction : {"0.5", "0.9", "0.99", "0.999"})
      columns +=
          std::string(", round(percentile(wall_us, ") + fraction + ") * " + in_file_units + ")";
    return totals(columns, "name = '" + name + "'");
  }
};

}  // namespace

TEST_CASE_FIXTURE(CountedFiles, "an interval log has the percentiles that HdrHistogram gives") {
  CHECK_CONTAINS(refusal("$F/intervals.hlog"), "pass --unit");
  ingest("$F/intervals.hlog --unit us");
  CHECK(totals("count(*), percentile(wall_us, 0.99), min(ts), max(ts)") ==
        "200|10|1790000000|1790000001");
  ingest("$R/tagged.hlog --unit ns");
  CHECK(percentiles("read", "1e3") == "2000|201599.0|432895.0|756735.0|1132543.0");
  CHECK(percentiles("write", "1e3") == "600|3028991.0|6225919.0|9789439.0|13688831.0");
  CHECK(totals("min(ts), count(DISTINCT ts)", "name = 'read'") == "1700000000|5");
  ingest("$R/double.hlog --unit ms");
  CHECK(percentiles("latency", "1") == "900|1479.0|3179.0|6141.0|15953.0");
  ok("(echo '#[Logged with jHiccup version 2]'; cat $DATA/recorded/tagged.hlog) > hiccup.hlog");
  CHECK_CONTAINS(ingest("hiccup.hlog"), "in ns");
}

TEST_CASE_FIXTURE(CountedFiles,
                  "a damaged histogram is named, and a last one cut short is skipped") {
  const std::string log = read_file(data_path("formats/intervals.hlog"));
  std::string damaged = log;
  damaged[damaged.size() - 20] = 'x';
  CHECK_CONTAINS(refusal_of_text(damaged, "--unit us"), "input:5: the histogram cannot be read");
  CHECK_CONTAINS(ingest_text(log.substr(0, log.size() - 20), "--unit us"), "line 5 is cut short");
  CHECK(totals("count(*)") == "100");
}

TEST_CASE_FIXTURE(CountedFiles, "a table of percentiles gives each row's count at its value") {
  CHECK_CONTAINS(refusal("$F/spectrum.hgrm"), "pass --unit");
  ingest("$F/spectrum.hgrm --unit us");
  CHECK(percentiles("latency", "1") == "1000|2.0|5.0|5.0|400.0");
  ingest("$R/percentiles.csv --unit ms");
  CHECK(totals("count(*), percentile(wall_us, 0.5), percentile(wall_us, 0.9), max(wall_us)") ==
        "2000|1028|2257|8561");
  ok(R"(sed 's/,/";"/g; s/.*/"&"/' $DATA/recorded/percentiles.csv | tr A-Z a-z > saved.csv)");
  ingest("saved.csv --unit ms");
  CHECK(totals("count(*), percentile(wall_us, 0.5)") == "2000|1028");
  ok("sed '2s/^[^,]*/x/' $DATA/recorded/percentiles.csv > damaged.csv");
  CHECK_CONTAINS(refusal("damaged.csv --unit ms"), "damaged.csv:2: value 'x'");
  CHECK_CONTAINS(ingest("$R/wrk2.txt"), "Non-2xx or 3xx responses: 1076");
  CHECK(totals("count(*), percentile(wall_us, 0.5), max(wall_us)") == "1075|426239|849919");
  ok("head -6 $DATA/formats/spectrum.hgrm > cut.hgrm");
  CHECK_CONTAINS(refusal("cut.hgrm --unit us"),
                 "cut.hgrm:1: the table ends before its last percentile");
}

TEST_CASE_FIXTURE(CountedFiles,
                  "reports say that a histogram's percentiles are only as fine as its buckets") {
  ingest("$F/spectrum.hgrm --unit us --run h");
  ok("latdb ingest $DATA/formats/envoy.log --run plain");
  CHECK_CONTAINS(ok("latdb report h"), bucket_remark);
  for (const char* const command : {"report h --format csv", "hist h", "diff plain h"})
    CHECK_CONTAINS(run(std::string("latdb ") + command).err, bucket_remark);
  CHECK(ok("latdb report plain 2>&1").find(bucket_remark) == std::string::npos);
}

TEST_CASE_FIXTURE(CountedFiles,
                  "packed counts cost by the bucket, and too many for rows are refused") {
  write("many.csv",
        "ts,host,latency_ms,n\n1790000000,a,1,500000000000\n1790000100,b,2,"
        "490000000000\n1790000100,b,9,10000000000\n");
  CHECK_CONTAINS(refusal("many.csv --count n"), "limit of 100,000,000 rows; --pack");
  CHECK_CONTAINS(ingest("many.csv --count n --pack"), "1,000,000,000,000 samples");
  for (const std::string run : {"many", "many.csv --count n"}) {
    const TsvRow all = printed("report -p 0.991 " + run).at(0);
    CHECK(all.at("n") + " " + all.at("p50_us") + " " + all.at("p99_us") + " " +
              all.at("p99_1_us") ==
          "1000000000000 1000 2000 9000");
    CHECK(printed("report --by host --every 1min " + run).at(1).at("n") == "500000000000");
  }
  ok("latdb check && latdb hist && latdb html -o page.html && latdb diff many many && latdb trend "
     "&& latdb --db other.db merge latency.db");
  CHECK(read("latency.db").size() < 1'000'000);
  for (const char* const command : {"latdb unpack many", "latdb export many"})
    CHECK_CONTAINS(error(command), "more than the limit of 100,000,000 rows");
  CHECK_CONTAINS(refusal_of_text("ms,n\n1,999999999999\n2,2\n", "--count n --pack"),
                 "limit of 1,000,000,000,000");
  CHECK_CONTAINS(refusal_of_text("ms,n\n1,2\n2,1.5\n", "--count n"),
                 "input:3: n '1.5' is not a count");
}

TEST_CASE_FIXTURE(CountedFiles, "counted values answer as the same samples written out do") {
  std::mt19937 random(15);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat.
  for (int round = 0; round < 3; ++round) {
    const std::string header = "ts,op,host,status,db_ms,latency_ms";
    std::string counted = header + ",n\n";
    std::string written_out = header + "\n";
    for (int bucket = 0; bucket < 200; ++bucket) {
      std::string row = std::to_string(1'790'000'000 + bucket);
      for (const unsigned choices : {2U, 3U}) row += ",v" + std::to_string(random() % choices);
      row += random() % 9 == 0 ? ",500" : ",200";
      for (const unsigned choices : {5U, 60U})
        row += "," + std::to_string(random() % choices) + ".5";
      const auto count = random() % 8 == 0 ? random() % 2000 : random() % 3;
      counted += row + "," + std::to_string(count) + "\n";
      for (std::size_t copy = 0; copy < count; ++copy) written_out += row + "\n";
    }
    write("counted.csv", counted);
    write("plain.csv", written_out);
    const auto answers = [this](const std::string& run) {
      std::string text;
      for (const char* const question :
           {"report", "report --by host --where 'db_ms>2'", "report --every 1min --metric db_ms",
            "hist --where status=200"})
        text += ok(std::string("latdb ") + question + " --format csv " + run + " | cut -d , -f 2-");
      return text;
    };
    const std::string wanted = answers("plain.csv");
    CHECK(answers("counted.csv --count n") == wanted);
    for (const char* const option : {"", " --pack"}) {
      ingest(std::string("counted.csv --count n --run r") + option);
      CHECK(answers("r") == wanted);
      ok("latdb check && latdb export r -o out.csv && latdb ingest out.csv --run copy && latdb "
         "unpack r && latdb check");
      CHECK(answers("r") == wanted);
      CHECK(answers("copy") == wanted);
    }
  }
}

TEST_CASE_FIXTURE(CountedFiles, "the receipt tells of a stall in a closed loop") {
  CHECK_CONTAINS(ingest("$F/stalled-closed-loop.csv"), "one stall of 40 s held back");
  CHECK(totals("percentile(wall_us, 0.99)") == "2000");
  // The same slow request, from a tool that went on sending.
  std::string open_loop = "response-time,DNS+dialup,Response-delay,status-code,offset\n";
  for (int second = 0; second < 140; ++second)
    open_loop += (second == 50 ? "40" : "0.002") + (",0,0,200," + std::to_string(second)) + "\n";
  CHECK(ingest_text(open_loop).find("stall") == std::string::npos);
}

TEST_CASE_FIXTURE(CountedFiles,
                  "--expected-interval adds the samples that HdrHistogram does, and marks them") {
  std::string log = "host,latency_ms\n";
  for (int request = 0; request < 1000; ++request) log += "a,1\n";
  CHECK_CONTAINS(ingest_text(log + "b,1000\n", "--expected-interval 10ms"), "added 99 samples");
  // recordValueWithExpectedInterval() gives these, to three digits.
  CHECK(percentiles("latency", "1e-3") == "1100|1.0|1.0|890.0|990.0");
  CHECK(totals("count(*), min(wall_us), max(wall_us), min(extra ->> 'host')",
               "extra ->> 'synthetic'") == "99|10000|990000|b");
  CHECK(printed("report --where 'synthetic!=true'").at(0).at("n") == "1001");
  ingest_text("ms,n\n35,4\n19,1\n", "--count n --expected-interval 10ms");
  CHECK(query("SELECT wall_us, count(*) FROM samples GROUP BY 1") ==
        "15000|4\n19000|1\n25000|4\n35000|4");
  CHECK_CONTAINS(refusal_of_text("latency_s\n1000\n", "--expected-interval 1ns"),
                 "input:2: --expected-interval would add more samples than the limit");
  CHECK_CONTAINS(refusal_of_text("latency_s\n1\n", "--expected-interval 10"),
                 "takes a time such as 10ms");
}
