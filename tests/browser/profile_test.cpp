#include "tests/browser/page_fixture.hpp"

using namespace latdb::testing;

namespace {

struct ProfilePage : Page {
  ProfilePage() {
    write("a.folded",
          "main;parse;std::vector<int> 30\nmain;parse 20\nmain;write 40\nmain;gone 10\n");
    write("b.folded",
          "main;parse;std::vector<int> 60\nmain;parse;parse 15\nmain;write 20\nmain;</script><b> "
          "5\n");
  }

  static std::string frame(std::string_view name) {
    return fmt::format("all('.frame').find(frame => frame.textContent === '{}')", name);
  }

  // In percent of the graph's.
  std::string width_of(std::string_view name) const {
    return tab.evaluate(fmt::format(
        "Math.round(100 * {}?.offsetWidth / all('.flame')[0].offsetWidth) || 0", frame(name)));
  }
};

}  // namespace

TEST_CASE_FIXTURE(ProfilePage, "the table of methods has the figures of the profile views") {
  ok("latdb ingest a.folded b.folded");
  show("a");
  CHECK(column("method") == "write|std::vector<int>|parse|gone");
  CHECK(column("total_pct") == "40.00%|30.00%|50.00%|10.00%");
  show("a b");
  CHECK(column("method") == "std::vector<int>|write|gone|</script><b>|parse");
  CHECK(column("delta_pt") == "+30.00 pt|−20.00 pt|−10.00 pt|+5.00 pt|−5.00 pt");
  CHECK_CONTAINS(tab.texts("#conclusion"), "std::vector<int> grew most, from 30.00% to 60.00%");
}

TEST_CASE_FIXTURE(ProfilePage, "the flame graph zooms by pointer and by keyboard") {
  show("b.folded");
  CHECK(width_of("parse") == "75");
  CHECK(width_of("</script><b>") == "5");
  tab.click(frame("parse"));
  CHECK(width_of("std::vector<int>") == "80");
  CHECK(width_of("write") == "0");
  tab.click("all('#flame-reset')[0]");
  CHECK(width_of("write") == "20");

  tab.press("Tab");
  for (const char* key : {"ArrowDown", "ArrowDown", "ArrowRight", "Enter"}) tab.press(key);
  CHECK(width_of("write") == "100");
  CHECK(tab.texts(".flame .tooltip b") == "write|20 samples, 20.00%");
  tab.press("Escape");
  CHECK(width_of("write") == "20");
}

TEST_CASE_FIXTURE(ProfilePage, "searching the flame graph counts recursion once") {
  show("b.folded");
  tab.click("all('#flame input')[0]");
  tab.type("Parse");
  CHECK(tab.texts(".frame.match") == "parse|parse");
  CHECK(tab.texts("#flame-found") == "75.00% of the profile");
}

TEST_CASE_FIXTURE(ProfilePage, "a comparison colours frames by change, at either run's widths") {
  show("a.folded b.folded");
  CHECK_CONTAINS(tab.texts(".frame[class*=more]"), "std::vector<int>");
  CHECK(tab.texts(".frame[class*=less]") == "write");
  CHECK(tab.texts(".frame.same") == "all|main");
  tab.hover(frame("write"));
  CHECK(tab.texts(".flame .tooltip b") == "write|40 samples, 40.00%|20 samples, 20.00%|−20.00 pt");
  CHECK(width_of("gone") == "0");
  tab.evaluate("all('#flame select')[0].focus()");
  tab.press("ArrowUp");
  CHECK(width_of("gone") == "10");
}

TEST_CASE_FIXTURE(ProfilePage, "a profile beside a run without one is shown alone") {
  write("times.csv", "wall_us\n5\n");
  show("a.folded times.csv");
  CHECK(width_of("write") == "40");
  CHECK_CONTAINS(tab.texts("#methods p"), "times.csv has no profile");
  CHECK(column("verdict") == "+\u00a0added");
}

TEST_CASE_FIXTURE(ProfilePage, "a share that rises while its time does not is not blamed") {
  write("a.folded", "main;parse 100\nmain;solve 800\nmain;write 100\n");
  write("b.folded", "main;parse 100\nmain;solve 400\nmain;write 90\n");
  show("a.folded b.folded --unit ms", 360);
  CHECK(tab.texts("#conclusion h2") == "Nothing gained time");
  CHECK_CONTAINS(tab.texts("#conclusion p"), "solve shrank most, from 800 ms to 400 ms");
  CHECK(tab.evaluate("all('.frame[class*=more], #methods .bad').length") == "0");
  CHECK(column("method") == "solve|parse|write");
  CHECK(column("self_weight_base") == "800 ms|100 ms|100 ms");
  CHECK(column("self_weight_head") == "400 ms|100 ms|90.0 ms");

  write("b.folded", "main;parse 101\nmain;solve 100\nmain;write 110\n");
  show("a.folded b.folded --unit ms");
  CHECK(tab.texts("#conclusion h2").starts_with("write grew most"));
  CHECK(tab.texts(".frame[class*=more]") == "write");
}

TEST_CASE_FIXTURE(ProfilePage, "more profiles in head are no gain of time") {
  write("a.folded", "main;parse 100\nmain;solve 800\n");
  write("b1.folded", "main;parse 100\nmain;solve 400\n");
  write("b2.folded", "main;parse 100\nmain;solve 402\n");
  ok("latdb ingest --unit ms a.folded; latdb ingest --unit ms --run b b?.folded");
  show("a b");
  CHECK(tab.texts("#conclusion h2") == "Nothing gained time");
  CHECK_CONTAINS(column("self_weight_head"), "401 ms");
}

TEST_CASE_FIXTURE(ProfilePage, "a tap on a frame shows its values") {
  show("b.folded", 360);
  tab.tap(frame("write"));
  CHECK(tab.texts(".flame .tooltip b") == "write|20 samples, 20.00%");
}
