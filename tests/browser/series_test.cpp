#include <filesystem>

#include "tests/browser/page_fixture.hpp"

using namespace latdb::testing;

namespace {

// The cells of a query as the terminal prints them, in the form of Chromium::texts().
std::string as_printed(const Sandbox& sandbox, const std::string& sql) {
  std::string cells = sandbox.ok("latdb sql " + shell_quote(sql) +
                                 " | sed -E '1d; s/^ +//; s/  +/|/g; s/ us/ µs/g' | paste -sd '|'");
  cells.pop_back();
  return cells;
}

}  // namespace

TEST_CASE_FIXTURE(Page, "a run's table has the figures of latency_report") {
  ingest_examples();
  show("");
  CHECK(tab.texts("h1") == "next");
  CHECK(tab.texts("#series td:not(.name, [data-column=per_s])") ==
        as_printed(*this,
                   "SELECT total_us, n, n_failed, min_us, p50_us, p95_us, p99_us, max_us, mean_us "
                   "FROM latency_report WHERE run = 'next' ORDER BY total_us DESC"));
  check_drawing();
}

TEST_CASE_FIXTURE(Page, "a comparison leads with the conclusion, and has the gate's figures") {
  ingest_examples();
  show("run next");
  CHECK(tab.texts("#series .verdict").starts_with("△\u00a0slower|△\u00a0slower|"));
  show("run next --noise 0%");
  CHECK(tab.texts("#conclusion h2") == "Head is worse in 2 of 3 series");
  CHECK(column("series") == "decode seq_len=512|decode seq_len=2048|decode seq_len=128");
  CHECK(tab.texts("#series .verdict").starts_with("▲\u00a0regressed|▲\u00a0regressed|"));
  CHECK(tab.texts("#series td:is([data-column=p50], [data-column=p99])")
            .starts_with(
                query("SELECT printf('%.2f ms → %.2f ms|%.2f ms → %.2f ms', p50_base_us / 1e3, "
                      "p50_head_us / 1e3, p99_base_us / 1e3, p99_head_us / 1e3) FROM latency_diff "
                      "WHERE base = 'run' AND head = 'next' AND seq_len = 512")));
  tab.click("all('#series tbody tr')[1]");
  CHECK(tab.texts("#detail h2") == "decode seq_len=2048");
  CHECK(tab.texts("#verdicts tr:first-child td:is(:nth-child(2), :nth-child(3))") ==
        query("SELECT printf('%+.1f%%|%+.1f%% to %+.1f%%', delta_pct, low_pct, high_pct) "
              "FROM latency_gate "
              "WHERE base = 'run' AND head = 'next' AND seq_len = 2048 AND stat = 'p50'"));
  CHECK(tab.texts("#figures td:is(:nth-last-child(5), :nth-last-child(3))") ==
        as_printed(*this,
                   "SELECT p50_base_us, p99_base_us, p50_head_us, p99_head_us FROM latency_diff "
                   "WHERE base = 'run' AND head = 'next' AND seq_len = 2048"));
  check_drawing();
}

TEST_CASE_FIXTURE(Page, "a race that fails on slow samples says so") {
  // Of 1,000 times, 2 or 8 are slow, which p99 does not reach.
  ok("latdb race --unit us --base-run b --head-run h 'yes 101 | head -998; yes 900 | head -2' "
     "'yes 101 | head -992; yes 900 | head -8'");
  show("b h");
  CHECK_CONTAINS(tab.texts("#conclusion p"),
                 "latency: slow samples went from 2 to 8 an execution.");
  CHECK(tab.texts("#series [data-column=verdict] small") ==
        "slow regressed: 2 → 8, +300.0%|p50 ok, p99 ok");
  CHECK(tab.texts("#verdicts td:last-child") == "8|8|8");
  tab.hover("all('[data-plot=rounds] .plot')[2]");
  CHECK(tab.texts("[data-plot=rounds] .tooltip b").ends_with("|2|8|+300.0%"));
  check_drawing();
}

TEST_CASE_FIXTURE(Page, "CPU time, peak memory and the functions that rose are in a comparison") {
  ok(R"(latdb race --rounds 4 --base-run b --head-run h 'echo wall_ms=9 cpu_ms=4 peak_memory_mib=20' \
        'echo wall_ms=9 cpu_ms=6 peak_memory_mib=30'
    for i in 1 2 3; do
      echo "main;<parse> 4$i" | latdb ingest - --run b --from collapsed --unit ms
      echo "main;<parse> 6$i" | latdb ingest - --run h --from collapsed --unit ms
    done)");
  show("b h");
  CHECK_CONTAINS(tab.texts("#conclusion p"), "cpu_time:p50 went from 4.00 ms to 6.00 ms");
  CHECK_CONTAINS(tab.texts("#conclusion p"), "<parse> 42.0 ms to 62.0 ms, +47.6%");
  CHECK_CONTAINS(tab.texts("#verdicts td"), "|+50.0%|exact|20 MiB|30 MiB|");
  check_drawing();
}

TEST_CASE_FIXTURE(Page, "series sort by any column, filter, and follow the keyboard") {
  write("a.csv", "name,wall_us\nop10,900\nop9,2000\nidle,\nget,30\n");
  show("a.csv");
  CHECK(column("series") == "op9|op10|get|idle");
  tab.click("all('th[data-column=series] button')[0]");
  CHECK(column("series") == "get|idle|op9|op10");
  tab.click("all('th[data-column=p50_us] button')[0]");
  CHECK(column("p50_us") == "2.00 ms|900 µs|30.0 µs|–");
  tab.press("Enter");
  CHECK(column("p50_us") == "30.0 µs|900 µs|2.00 ms|–");

  tab.click("all('#series input')[0]");
  tab.type("OP");
  CHECK(column("series") == "op10|op9");
  for (int i = 0; i < 11; ++i) tab.press("Tab");  // Past the ten headings.
  tab.press("ArrowUp");
  CHECK(tab.texts("#detail h2") == "op10");

  const std::string link = tab.evaluate("location.hash");
  ok("cp page.html copy.html");
  tab.open(path("copy.html") + link);
  CHECK(tab.texts("#detail h2") == "op10");
}

TEST_CASE_FIXTURE(Page, "each plot gives its values to the keyboard and the pointer") {
  for (const int scale : {1, 2, 3}) {
    ok(fmt::format(
        "seq 1000 | awk 'BEGIN {{ print \"ts,size,wall_us\" }} {{ print 1700000000 + $1 "
        "\",8,\" $1 * {0}; print 1700000000 + $1 \",64,1\" }}' | "
        "latdb ingest - --label size --run v{0}",
        scale));
  }
  show("v1 v3");
  CHECK(tab.texts("#detail h2") == "latency size=8");
  CHECK(read_plot("spectrum", {"Home"}) == "min|1.00 µs|3.00 µs");
  CHECK(read_plot("spectrum", {"End", "ArrowLeft"}) == "p99.9|999 µs|3.00 ms");
  CHECK(read_plot("histogram", {"End"}) == "2.8 ms to 3.15 ms|0 (0.00%)|67 (6.70%)");
  // The second window of 10 s has the samples 10 to 19.
  CHECK(read_plot("timeline", {"Home", "ArrowRight"}) ==
        "After 10 s|19.0 µs|14.0 µs|57.0 µs|42.0 µs");
  CHECK(read_plot("sweep", {"Home"}) == "size=8|500 µs|990 µs|1.50 ms|2.97 ms");
  CHECK(read_plot("trend", {"Home", "ArrowRight"}).ends_with("UTC|1.00 ms|1.98 ms"));

  tab.press("Escape");
  CHECK(tab.texts("[data-plot=trend] .tooltip b") == "");
  tab.hover("all('[data-plot=trend] .plot')[0]");
  CHECK(tab.texts("[data-plot=trend] .tooltip b").starts_with("v2, "));
}

TEST_CASE_FIXTURE(Page, "names that look like markup appear as text") {
  write("a.csv", "name,k,wall_us\n</script><b>,<!--<script>,2\nstd::vector<int>,&amp;,1\n");
  ok("latdb ingest a.csv --label k --run '</title><i>' --tag '<u>=<img src=x>'");
  show("");
  CHECK(column("series") == "</script><b> k=<!--<script>|std::vector<int> k=&amp;");
  CHECK(tab.evaluate("document.title") == "</title><i> · latdb");
  CHECK_CONTAINS(tab.texts("header p"), "<u>=<img src=x>");
  CHECK(tab.evaluate("all('b, i, u, img').length") == "0");
}

TEST_CASE_FIXTURE(Page, "one sample, equal samples, zeros and one-sided series all draw") {
  write("a.csv",
        "name,wall_us\none,5\nequal,7\nequal,7\nzeros,0\nzeros,0\nmixed,0\nmixed,0.0000012\n"
        "gone,3\nwide,0.0003\nwide,7200000000\nwoke,0\nidle,\n");
  write("b.csv",
        "name,wall_us\none,6\nequal,7\nequal,7\nzeros,0\nmixed,0\nmixed,0.000001\nnew,4\n"
        "wide,1\nwoke,9\nidle,\n");
  for (const char* runs : {"a.csv", "a.csv b.csv"}) {
    show(runs);
    for (const std::string& name : split(column("series"), '|')) {
      CAPTURE(name);
      tab.click(fmt::format("all('td.name').find(cell => cell.textContent === '{}')", name));
      CHECK(tab.evaluate("all('#detail .plot').length") == (name == "idle" ? "0" : "3"));
      check_drawing();
    }
  }
  CHECK_CONTAINS(column("verdict"), "|+\u00a0added|−\u00a0removed|");
}

TEST_CASE_FIXTURE(Page, "the page fits a phone, and follows or changes the theme") {
  ingest_examples();
  show("run next", 360, "dark");
  CHECK(tab.evaluate("all('html, #series .scroller').some(e => e.scrollWidth > e.clientWidth)") ==
        "false");
  check_drawing();
  const auto is_dark = [&] {
    return tab.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128");
  };
  CHECK(is_dark() == "true");
  tab.click("all('#theme')[0]");
  CHECK(is_dark() == "false");
}

TEST_CASE_FIXTURE(Page, "a thousand series are all plotted, and shown a hundred at a time") {
  ok("seq 12000 | awk 'BEGIN { print \"name,wall_us\" } { print \"op\" $1 % 1000 \",\" $1 }' "
     ">a.csv");
  show("a.csv a.csv");
  CHECK(std::filesystem::file_size(path("page.html")) < 2'000'000);
  CHECK(tab.evaluate("all('#series tbody tr').length") == "100");
  tab.click("all('.more')[0]");
  tab.click("all('.more')[0]");
  tab.click("all('#series tbody tr')[999]");
  CHECK(tab.evaluate("all('#detail .plot').length") == "3");
}
