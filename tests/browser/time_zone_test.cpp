#include <utility>

#include "tests/browser/page_fixture.hpp"

using namespace latdb::testing;

namespace {

// A sample a minute from Saturday to Monday in Berlin, where the clocks go back on Sunday.
struct AutumnPage : Page {
  AutumnPage() {
    ok(R"(seq 0 4379 | awk 'BEGIN { print "ts,wall_us" } { print 1792792800 + 60 * $1 ",100" }' >a.csv
          latdb ingest a.csv --at 2026-10-27T23:30Z)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(AutumnPage, "a page shows its dates in the zone of --tz, and names it") {
  show("a --tz Europe/Berlin");
  CHECK_CONTAINS(tab.texts("body"), "2026-10-28 00:30 Europe/Berlin");
  CHECK_CONTAINS(tab.texts("[data-plot=heat] figcaption"), "from 2026-10-24 00:00 Europe/Berlin");
  CHECK(read_plot("heat", {"Home"}).starts_with("From 2026-10-24 00:00 +02:00|30|"));
  CHECK(read_plot("heat", {"End"}).starts_with("From 2026-10-26 23:30 +01:00|30|"));
  CHECK(tab.texts("[data-plot=heat] text.x") == "2026-10-24|2026-10-25|2026-10-26|2026-10-27");
  check_drawing();

  show("a");
  CHECK_CONTAINS(tab.texts("body"), "2026-10-27 23:30 UTC");
}

TEST_CASE_FIXTURE(AutumnPage,
                  "the heat map of a window has all of it, when the clocks change too") {
  const auto samples_drawn = [&] {
    int samples = 0;
    std::string last;
    for (std::string said = read_plot("heat", {"Home"}); said != last;
         last = std::exchange(said, read_plot("heat", {"ArrowRight"})))
      samples += std::stoi(split(said, '|').at(1));
    return samples;
  };
  show("a --tz Europe/Berlin --every 1d --since 2026-10-25 --until 2026-10-26");
  CHECK_CONTAINS(tab.texts("td"), "window_start=2026-10-25T00:00:00+02:00");
  CHECK(samples_drawn() == 1500);
  CHECK(tab.evaluate(
            "all('[data-plot=heat] .plot .line')[0].getAttribute('d').match(/M/g).length") == "1");
  check_drawing();

  show("a --tz Europe/Berlin --every 1w --until 2026-10-26");
  CHECK(samples_drawn() == 2940);
  show("a --every 1w --until 2026-10-26");
  CHECK(samples_drawn() == 3000);
}
