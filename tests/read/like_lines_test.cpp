// To read only a few of a file's like lines is wrong. latdb reads them all, or says why it cannot.

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

using namespace latdb::testing;

namespace {

struct LikeLines : ToolFiles {
  // Both when it is read whole and when it is appended.
  void check_refused(const std::string& text, const std::string& reason) const {
    ok("rm -f latency.db*");
    for (const char* const options : {"", "--append"})
      CHECK_CONTAINS(refusal_of_text(text, options), reason);
  }
  void check_read(const std::string& text, const std::string& count_and_sum) const {
    for (const char* const options : {"", "--append"}) {
      ingest_text(text, options);
      CHECK(totals("count(wall_us), sum(wall_us)") == count_and_sum);
    }
  }
  // Each # in `line` becomes the line's number.
  static std::string lines(int count, const std::string& line) {
    std::string text;
    for (int i = 1; i <= count; ++i) {
      for (const char c : line) text += c == '#' ? std::to_string(i) : std::string(1, c);
      text += '\n';
    }
    return text;
  }
  static std::string requests(int count, const std::string& ending) {
    return lines(
        count,
        R"(192.0.2.1 - - [01/Mar/2026:10:00:01 +0000] "GET /a HTTP/1.1" 200 9 "-" "c")" + ending);
  }
};

TEST_CASE_FIXTURE(LikeLines, "most lines of an access log choose its time") {
  check_read(read_file(data_path("misread/one-odd-line.log")), "6|210000");
  check_read(requests(1, " rt=9.000") + requests(9, " 0.00#"), "9|45000");
  // Those with Apache's %D outvote it too.
  check_refused(requests(9, " 10#") + requests(1, " 5 0.500") + requests(9, " 10#"), "has no unit");
  check_refused(requests(9, " 10#") + requests(1, " 5 0.500"), "has no unit");
}

TEST_CASE_FIXTURE(LikeLines, "an access log with a time on a stray line is refused") {
  const std::string log = requests(10, "") + requests(1, " 0.500") + requests(10, "");
  check_refused(log, "only 1 of the first 21 requests");
  ingest_text(log, "--value field10");
  CHECK(samples("wall_us") == "500000");
  // Here the time was added to the format.
  check_read(requests(30, "") + requests(3, " 0.00#"), "3|6000");
}

TEST_CASE_FIXTURE(LikeLines, "an access log behind a logger's prefix has that prefix's date") {
  ingest_text(R"(2026-03-01 09:30:00.5 25746 INFO wsgi.server [req-5daeb01c - -] 192.0.2.1 )"
              R"("GET /a HTTP/1.1" status: 200 len: 19 time: 0.2753000)"
              "\n",
              "--unit s");
  CHECK(samples("wall_us, ts, extra ->> 'client'") == "275300|1772357400.5|192.0.2.1");
}

TEST_CASE_FIXTURE(LikeLines, "a pair in a column does not make a table a key=value log") {
  ok("grep -v '^#' $DATA/misread/query-as-latency.log > rows");
  check_refused(read("rows"), "a table without a header");
  ingest("rows --columns date,time,method,op,query,status,latency_ms");
  CHECK(samples("wall_us") == "15000\n17000\n31000\n46000");
}

TEST_CASE_FIXTURE(LikeLines, "a field of a few among many like lines is not their latency") {
  const std::string pairs = "level=info msg=request path=/a/# status=200";
  const std::string log = lines(20, pairs) + lines(2, pairs + " duration=#s");
  check_refused(log, "only 2 lines have duration, and 20 like them have none");
  ingest_text(log, "--value duration");
  CHECK(samples("wall_us") == "1000000\n2000000");

  check_refused(lines(6000, pairs) + lines(2, pairs + " duration=#s"), "like them have none");
  check_refused(lines(3100, pairs) + lines(2, pairs + " duration=#s") + lines(3000, pairs),
                "like them have none");
  check_refused(lines(20, R"({"msg":"request","id":#})") +
                    lines(2, R"({"msg":"request","id":#,"duration_ms":#})"),
                "20 like them have none");
  check_refused(lines(20, R"(INFO served in # ms {"id":#})") +
                    lines(2, R"(INFO served in # ms {"id":#,"duration_ms":#})"),
                "--regex");
}

TEST_CASE_FIXTURE(LikeLines, "a field that was added to a log is read from there on") {
  for (const int before : {950, 1950})
    check_read(lines(before, "msg=request id=#") + lines(2000, "msg=request id=# took=#us"),
               "2000|2001000");
}

TEST_CASE_FIXTURE(LikeLines, "a log that grows into such a one is refused as it would be whole") {
  write("app.log", lines(2, "msg=request id=# duration=#s"));
  ok("latdb ingest --append app.log");
  write("app.log", read("app.log") + lines(20, "msg=request id=#"));
  CHECK_CONTAINS(error("latdb ingest --append app.log"), "20 like them have none");
}

TEST_CASE_FIXTURE(LikeLines, "a lesser field does not displace the duration among the words") {
  check_refused(lines(5, "GET /a 200 9#ms db=#ms"), "--regex");
}

TEST_CASE_FIXTURE(LikeLines, "a few lines of their own shape hold the latency among chatter") {
  check_read(lines(40, R"(level=info msg="cache miss")") +
                 lines(3, R"(level=info msg="request done" duration=#ms)"),
             "3|6000");
  check_read(lines(40, "INFO cache miss id=#") + lines(3, "INFO served id=# took=#ms"), "3|6000");
  check_read(lines(40, R"({"msg":"tick"})") + lines(3, R"({"msg":"query","duration_ms":#})"),
             "3|6000");
  // A line for each start is not far more, and a failure without a time is read.
  check_read(lines(3, "op=get id=#\nop=get id=# took=#ms"), "3|6000");
  check_read(lines(30, "op=get status=503") + lines(2, "op=get status=200 took=#ms"), "2|3000");
}

TEST_CASE_FIXTURE(LikeLines, "rows like a table's records are neither titles nor prose") {
  check_refused(lines(9, "get,#") + "op,latency_ms\nput,1\n",
                "9 rows like the records stand above");
  check_refused(lines(2, "get,#,200") + "op,latency_ms,status\n" + lines(9, "put,#,200"),
                "stand above the header");
  check_refused("op latency_ms\n" + lines(5, "ping #\nGET /a #"), "more words than the header");
  check_read("threads,4\nseed,7\nop,latency_ms\nget,1\n", "1|1000");
  check_read("op latency_ms\n" + lines(3, "get #") + "Finished run 1\n", "3|6000");
}

TEST_CASE_FIXTURE(LikeLines, "a list whose numbers mostly have words after them is refused") {
  check_refused(lines(4, "# ms\n# ms (cached)\n# ms (slow)"), "8 have more after it");
  check_read(lines(3, "# ms\n# warnings"), "3|6000");
}

}  // namespace
