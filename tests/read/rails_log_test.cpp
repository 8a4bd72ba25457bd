// A request's path and time are on different lines, and must be joined rightly or not at all.

#include <random>

#include "tests/read/application_files.hpp"

using namespace latdb::testing;

namespace {

std::string started_line(const std::string& path, int second = 0) {
  const auto two_digits = [](int number) { return std::to_string(100 + number).substr(1); };
  return "Started GET \"" + path + "\" for ::1 at 2026-03-01 10:" + two_digits(second / 60) + ":" +
         two_digits(second % 60) + " +0000\n";
}
std::string processing_line() { return "Processing by ShopController#show as HTML\n"; }
std::string completed_line(int ms) { return "Completed 200 OK in " + std::to_string(ms) + "ms\n"; }
std::string whole_request(const std::string& path, int ms, int second = 0) {
  return started_line(path, second) + processing_line() + completed_line(ms);
}

// Overlapping requests, each of which has the milliseconds that it took as its query.
std::string overlapping_requests(int count, bool has_tags) {
  std::mt19937 random(7);
  std::multimap<int, std::string> lines;
  for (int i = 0, now = 0; i < count; ++i, now += 1 + static_cast<int>(random() % 900)) {
    const int ms = static_cast<int>(random() % (i % 40 == 0 ? 9000 : 400));
    const std::string tag = has_tags ? "[request-" + std::to_string(i) + "] " : "";
    lines.emplace(now, tag + started_line("/a?" + std::to_string(ms), now / 1000));
    const int reached = now + static_cast<int>(random() % 50);
    lines.emplace(reached, tag + processing_line());
    lines.emplace(reached + ms, tag + completed_line(ms));
  }
  std::string text;
  for (const auto& line : lines) text += line.second;
  return text;
}

}  // namespace

TEST_CASE_FIXTURE(ApplicationFiles, "Rails' requests are told apart by their tags or processes") {
  ingest_file("dead-end.log");
  CHECK(samples("name, labels ->> 'method', ts, wall_us, failed, extra ->> 'view_us'") ==
        "/a|GET|1772359201|9000|1|\n/a|GET|1772359200|63000|0|34700");
  for (const char* const file :
       {"rails-tagged.log", "rails-pids.log", "rails-lograge.log", "rails-lograge-json.log"}) {
    CAPTURE(file);
    ingest_file(file);
    CHECK(
        query(
            "SELECT name, count(*), sum(failed), sum(wall_us > 300000) FROM samples GROUP BY 1") ==
        "/boom|1|1|0\n/orders|1|0|0\n/slow|2|0|2\n/users/:id|3|0|0");
    check_appending(text_of(file), 2);
  }
}

TEST_CASE_FIXTURE(ApplicationFiles, "Rails' overlapping requests without tags get no path") {
  CHECK_CONTAINS(ingest_file("rails-plain.log"), "config.log_tags");
  CHECK(samples("name, wall_us", "name != '/users/:id'") ==
        "(unknown path)|0\n(unknown path)|301000\n/boom|0\n/orders|0\n/slow|301000");
  check_appending(text_of("rails-plain.log"));

  // Unless they have the same one.
  ingest_text(started_line("/a") + processing_line() + whole_request("/a", 1) + completed_line(2));
  CHECK(samples("name, wall_us") == "/a|1000\n/a|2000");
  // The log starts in the middle of a request.
  ingest_text(whole_request("/a", 900) + completed_line(2) + whole_request("/b", 3));
  CHECK(samples("name, wall_us") == "(unknown path)|2000\n(unknown path)|900000\n/b|3000");
  // An end without a start casts no doubt on what was over long before.
  ingest_text(whole_request("/a", 1) + whole_request("/b", 2, 60) + completed_line(3));
  CHECK(samples("name, wall_us") == "(unknown path)|2000\n(unknown path)|3000\n/a|1000");
  // It starts amid so many that it never comes down to an end without a start.
  ingest_text(whole_request("/a", 1) + started_line("/b") + processing_line() + started_line("/c") +
              processing_line() + whole_request("/d", 2) + completed_line(3) + completed_line(4) +
              whole_request("/e", 5));
  CHECK(totals("DISTINCT name") == "(unknown path)");
  // A long request ends just after another has started.
  ingest_text(started_line("/a") + started_line("/b", 20) + completed_line(20000) +
              completed_line(5));
  CHECK(totals("DISTINCT name") == "(unknown path)");
}

TEST_CASE_FIXTURE(ApplicationFiles, "a Rails request that never completes spoils few others") {
  CHECK_CONTAINS(
      ingest_text(started_line("/assets/a.css") + whole_request("/a", 1) +
                  started_line("/sidekiq") + whole_request("/b", 2, 10) +
                  started_line("/killed", 10) + processing_line() + whole_request("/c", 3, 20)),
      "without a Completed line");
  CHECK(samples("name, wall_us") == "/a|1000\n/b|2000\n/c|3000");
  ingest_text(started_line("/a") + processing_line() +
              "  Parameters: {\"q\"=>\"Completed 200 OK in 7ms\"}\n" + completed_line(1));
  CHECK(samples("name, wall_us") == "/a|1000");
}

TEST_CASE_FIXTURE(ApplicationFiles, "no Rails request gets another's path") {
  const std::string counts =
      "count(*), sum(name = '/a') > 300, "
      "sum(name = '/a' AND extra ->> 'url' != '/a?' || (wall_us / 1000))";
  ingest_text(overlapping_requests(3000, false));
  CHECK(totals(counts) == "3000|1|0");
  append_in_steps(701);
  CHECK(totals(counts) == "3000|1|0");
  check_appending(overlapping_requests(3000, true), 701);
  CHECK(totals(counts) == "3000|1|0");
  CHECK(totals("sum(name = '/a')") == "3000");
}

TEST_CASE_FIXTURE(ApplicationFiles,
                  "Rails' requests are joined within a wrapper, and by its host") {
  check_appending(in_cri_parts(text_of("rails-tagged.log")), 5);
  CHECK(totals("count(*), sum(name = '/slow' AND wall_us = 301000)") == "7|2");
  const std::string one = "2026-03-01T10:00:00Z web1 rails[7]: ";
  const std::string two = "2026-03-01T10:00:00Z web2 rails[7]: ";
  ingest_text(one + started_line("/a") + two + started_line("/b") + one + completed_line(1) + two +
              completed_line(2));
  CHECK(samples("name, wall_us") == "/a|1000\n/b|2000");
}
