#include "tests/browser/page_fixture.hpp"

using namespace latdb::testing;

namespace {

struct Plots : Page {
  // A line for each i from `first` to `last`. `cells` are the arguments of awk's print.
  void write_table(const std::string& file, const std::string& header, int first, int last,
                   const std::string& cells) const {
    ok(fmt::format("seq {} {} | awk -v OFS=, 'BEGIN {{ print \"{}\" }} {{ i = $1; print {} }}' >{}",
                   first, last, header, cells, file));
  }

  // All that a plot says, from left to right.
  std::string read_all(const std::string& kind) const {
    std::string said = read_plot(kind, {"Home"});
    for (std::string last = said, next; (next = read_plot(kind, {"ArrowRight"})) != last;
         last = next)
      said += '\n' + next;
    return said;
  }

  // Of the first line in a plot.
  std::string pieces_of_line(const std::string& kind) const {
    return tab.evaluate(fmt::format(
        "all('[data-plot={}] .plot .line:not(.caution)')[0].getAttribute('d').match(/M/g).length",
        kind));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Plots, "samples that share a timestamp keep their own values") {
  write_table("a.csv", "ts,latency_ms", 0, 49, "1770000000 + int(i / 10), i == 25 ? 900 : 10");
  show("a.csv");
  CHECK(read_all("timeline") ==
        "At the start|10.0 ms|10.0 ms\nAfter 1 s|10.0 ms|10.0 ms\nAfter 2 s|900 ms|10.0 ms\n"
        "After 3 s|10.0 ms|10.0 ms\nAfter 4 s|10.0 ms|10.0 ms");
  tab.hover("all('[data-plot=timeline] .dot.faint')[2]");
  CHECK(tab.texts("[data-plot=timeline] .tooltip b") == "After 2 s|900 ms|10.0 ms");
  check_drawing();

  write_table("a.csv", "ts,latency_ms", 1, 3, "1770000000, i");
  show("a.csv");
  CHECK(read_all("timeline") == "Sample 1|1.00 ms\nSample 2|2.00 ms\nSample 3|3.00 ms");
}

TEST_CASE_FIXTURE(Plots, "rotated or appended logs make one heat map over clock time") {
  // A sample a second from 09:00, with 1 to 60 ms in each minute, and twice that after a pause.
  write_table("a.log.1", "ts,latency_ms", 0, 2399, "1772355600 + i, 1 + i % 60");
  write_table("a.log", "ts,latency_ms", 3600, 5999, "1772355600 + i, 2 + i % 60 * 2");
  ok("latdb ingest --from csv --run whole a.log a.log.1");
  ok("latdb ingest --from csv --run appended --append --pack a.log.1 a.log");
  for (const char* name : {"whole", "appended"}) {
    show(name);
    CHECK(read_plot("heat", {"Home"}) == "From 2026-03-01 09:00 UTC|60|30.0 ms|60.0 ms|60.0 ms");
    CHECK(read_plot("heat", {"End"}) == "From 2026-03-01 10:39 UTC|60|60.0 ms|120 ms|120 ms");
    CHECK_CONTAINS(tab.texts("[data-plot=heat] text.x"), "|09:30|");
    CHECK(pieces_of_line("heat") == "2");
    CHECK(tab.texts("[data-plot=timeline] h3") == "Over time");
    check_drawing();
  }
  show("whole --since 2026-03-01T10:00Z --until 2026-03-01T10:01Z");
  CHECK(read_plot("heat", {"End"}) == "From 2026-03-01 10:00:59 UTC|1|120 ms|120 ms|120 ms");
  show("whole appended --every 1h", 360);
  CHECK(tab.texts("[data-plot=heat] h3") == "Heat map of whole|Heat map of appended");
  check_drawing();
}

TEST_CASE_FIXTURE(Plots, "short logs that lie days apart have a heat map too") {
  write_table("a.csv", "ts,wall_us", 0, 299, "1772323200 + int(i / 100) * 86400 + i % 100, i + 1");
  show("a.csv");
  CHECK(read_plot("heat", {"End"}) == "From 2026-03-03 00:00 UTC|100|250 µs|299 µs|300 µs");
  CHECK(tab.texts("[data-plot=timeline] h3") == "In sample order");
  check_drawing();
}

TEST_CASE_FIXTURE(Plots, "a heat map has room for zeros") {
  for (const char* time : {"0", "i % 2 * 50"}) {
    write_table("a.csv", "ts,wall_us", 0, 19, fmt::format("1772355600 + i, {}", time));
    show("a.csv");
    CHECK(read_plot("heat", {"Home"}).ends_with("|1|0|0|0"));
    check_drawing();
  }
}

TEST_CASE_FIXTURE(Plots, "the far tail has both runs, however few samples one has") {
  write_table("a.csv", "wall_us", 1, 2000, "i");
  write_table("b.csv", "wall_us", 1, 300, "i");
  show("a.csv b.csv");
  CHECK(read_plot("spectrum", {"End"}).ends_with("|2.00 ms|300 µs"));
}

TEST_CASE_FIXTURE(Plots, "a finding is plotted against the rest, and the conclusion links to it") {
  const std::string header = "host,wall_us,db_us";
  write_table("a.csv", header, 1, 8000, R"("h" i % 4, t = 100 + i * 7919 % 101, t - 50)");
  write_table("b.csv", header, 1, 8000,
              R"("h" i % 4, t = 100 + i * 7919 % 101 + (i % 4 == 2) * 500, t - 50)");
  show("a.csv");
  CHECK_CONTAINS(tab.texts("#findings"), "Nothing stands out");
  show("b.csv");
  CHECK(tab.texts("#findings h3") == "host=h2");
  CHECK(
      tab.texts("#findings figcaption p").starts_with("100.0% of the slow samples, 25.0% of all"));
  CHECK(read_plot("finding", {"End"}).ends_with("|700 µs|200 µs"));
  CHECK(tab.texts("#findings td:is(:first-child, :last-child)") == "db_us|100%");
  check_drawing();

  show("a.csv b.csv");
  CHECK(tab.texts("#findings h3") == "slower: host=h2");
  CHECK(read_plot("finding", {"Home"}) == "min|100 µs|100 µs|600 µs|100 µs");
  tab.click("all('#conclusion a')[0]");
  CHECK(is_in_view("all('#findings h2')[0]"));
  tab.perform("history.back()");
  CHECK(is_in_view("all('#conclusion h2')[0]"));
  check_drawing();
}

TEST_CASE_FIXTURE(Plots, "the rounds of a race are drawn as pairs") {
  ok("latdb race --unit us --rounds 3 --html page.html 'echo ${LATDB_ROUND}00' 'echo "
     "${LATDB_ROUND}50'");
  tab.open(path("page.html"));
  CHECK(read_all("rounds") ==
        "Round 1|100 µs|150 µs|+50.0%\nRound 2|200 µs|250 µs|+25.0%\nRound 3|300 µs|350 µs|+16.7%");
  CHECK(tab.evaluate("all('[data-plot=rounds] .line.neutral').length") == "3");
  check_drawing();
}

TEST_CASE_FIXTURE(Plots, "a history has labels that differ, gaps, tags, steps and alerts") {
  for (int day = 1; day <= 30; ++day) {
    const std::string own = fmt::format("get,{}\n", (day > 23 ? 200 : 100) + day % 3);
    write("a.csv", "name,wall_us\nidle,1\nnoop,2\n" + (day == 5 || day == 6 ? "" : own));
    ok(fmt::format("latdb ingest a.csv --run nightly-2026-03-{:02} --tag commit=c{}", day, day));
  }
  show("nightly-2026-03-25");
  CHECK(tab.texts("[data-plot=trend] text.x").starts_with("…2026-03-01|…2026-03-0"));
  CHECK(pieces_of_line("trend") == "2");
  CHECK_CONTAINS(tab.texts("#conclusion"), "get raises an alert");
  CHECK_CONTAINS(tab.texts("#conclusion"), "since nightly-2026-03-24");
  CHECK_CONTAINS(read_plot("trend", {"End"}), "|201 µs|201 µs|p50 beyond ");
  CHECK_CONTAINS(tab.texts("[data-plot=trend] .tooltip"), "commit=c25");

  show("");
  // The medians of the two levels are 101 and 201.
  CHECK_CONTAINS(tab.texts("[data-plot=trend] figcaption p"), "p50 +99.0% at …2026-03-24");
  check_drawing();
}

TEST_CASE_FIXTURE(Plots,
                  "an alert stands on the page though its level lies before the runs drawn") {
  ok("for i in $(seq 85); do echo $((i > 20 ? 20 : 10)) | latdb ingest - --unit ms --run r$i; "
     "done");
  show("");
  CHECK_CONTAINS(tab.texts("#conclusion"),
                 "raises an alert: p50 beyond 10.5 ms, accepted at 10.0 ms");
}

TEST_CASE_FIXTURE(Plots, "a stray date does not stretch the plots over time") {
  show("$DATA/gate/future-ts.log");
  CHECK(read_plot("timeline", {"End"}).starts_with("After 49 s|"));
}

TEST_CASE_FIXTURE(Plots, "a history says which runs it leaves out, and that it mixes machines") {
  ok("for i in $(seq 70); do echo $((i > 68 ? 20 : 10)) | latdb ingest - --unit ms --run r$i "
     "--tag machine=$((i > 68)); done");
  show("r1 r70");
  CHECK(tab.texts("[data-plot=trend] figcaption p").starts_with("60 of 70 runs"));
  CHECK(pieces_of_line("trend") == "2");
  CHECK(read_plot("trend", {"Home", "ArrowRight"}).starts_with("r12, "));
  CHECK_CONTAINS(tab.texts("#conclusion"),
                 "But the history mixes runs with different values of the tag machine");
}
