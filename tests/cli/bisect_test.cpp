#include <doctest/doctest.h>

#include <cmath>
#include <utility>

#include "tests/support/git_history.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* bisect_all = "latdb bisect start main --build 'sh build' 'sh bench' ";

struct Bisected : GitHistory {
  // For each step, its subject or its number of commits, and then each statistic that shows it.
  std::string steps(const std::string& options = "") const {
    std::string text;
    std::string last;
    for (TsvRow& row : parse_tsv(ok(in_repo(bisect_all + ("--format tsv " + options))))) {
      if (std::exchange(last, row["commit"]) != row["commit"])
        text += '[' + (row["subject"].empty() ? row["commits"] + " commits" : row["subject"]) + ']';
      text += ' ' + row["stat"];
      if (row["stat"] == "p50")
        text += '+' + std::to_string(std::lround(std::stod(row["delta_pct"])));
    }
    return text;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Bisected,
                  "bisect finds each step, passes over a broken build, and ends with the commits") {
  ok(
      in_repo("pad 1; change 'Check <b>everything' usual=1080; pad 1; change Break 'exit 1'; git "
              "revert --no-edit HEAD; "
              "change 'Evict inline' tail=3000; pad 2; echo mine >>loop"));
  const std::string before = state();
  const Outcome outcome =
      run(in_repo(bisect_all + std::string("--gate --html ../page.html --tag job=7")));
  CHECK(outcome.status == 1);
  CHECK(state() == before);
  const std::string step = hash_of("Check");
  const std::string tail = hash_of("Evict");
  CHECK_CONTAINS(
      outcome.out,
      "Passed over: " + hash_of("Break").substr(0, 7) + " does not build.\n\n" + step.substr(0, 7) +
          " Check <b>everything\n  get p50: 1.00 ms to 1.08 ms, +8.0% (+8.0% to +8.0%)\n\n" +
          tail.substr(0, 7) + " Evict inline\n  get p99: 1.08 ms to 4.08 ms, +277.");
  CHECK(outcome.out.ends_with("%)\n  get slow: 0 to 2\n"));
  CHECK_CONTAINS(read("page.html"), "Evict inline");
  CHECK(read("page.html").find("<b>everything") == std::string::npos);
  // The ends and the two confirmations are stored.
  CHECK(query("SELECT count(*) FROM runs WHERE tags ->> 'job' = '7'") == "6");
  CHECK(query("SELECT count(*) FROM runs WHERE name GLOB '*-head-*' AND tags ->> 'commit' IN ('" +
              step + "', '" + tail + "')") == "2");
}

TEST_CASE_FIXTURE(Bisected,
                  "bisect finds steps that are side by side, or within the budget alone") {
  ok(in_repo("change One usual=1040; change Two usual=1082; pad 2"));
  CHECK(steps("-p 0.5") == "[One] p50+4[Two] p50+4");
  CHECK(steps("-p 0.5 --budget p50=10%").empty());
  // Beside a step that dwarfs them too.
  ok(in_repo("change Three usual=2164; pad 3"));
  CHECK(steps("-p 0.5") == "[One] p50+4[Two] p50+4[Three] p50+100");
}

TEST_CASE_FIXTURE(Bisected, "bisect gives the range that it cannot narrow") {
  SUBCASE("where the commits before the step do not build or run") {
    ok(
        in_repo("pad 1; change Break 'exit 1'; sed -i '$d' costs; change Crash '[ -z "
                "\"$LATDB_SIDE\" ]  || exit 9'; sed -i '$d' costs; "
                "sed -i s/get/put/ loop; change Rename :; sed -i s/put/get/ loop; change Mend "
                "usual=1200; pad 1"));
    CHECK(steps("-p 0.5") == "[4 commits] p50+20");
  }
  SUBCASE("where every commit adds a little") {
    ok(in_repo("for i in 1 2 3 4 5 6 7 8; do change Creep usual=10${i}0; done"));
    CHECK(steps("-p 0.5") == "[8 commits] p50+8");
  }
}

TEST_CASE_FIXTURE(Bisected, "bisect looks into a merged branch, and else blames the merge") {
  ok(
      in_repo("git checkout -qb side; pad 1; change Inside 'usual=$((usual * 2))'; pad 1; git "
              "checkout -q main; pad 1; git merge -q side -m Merge"));
  CHECK(steps("-p 0.5") == "[Inside] p50+100");
  ok(
      in_repo("git tag -f start; git checkout -qb other; touch a; git add a; git commit -qm A; git "
              "checkout -q main; "
              "change Harmless '[ ! -e a ] || usual=3000'; git merge -q other -m Together"));
  CHECK(steps("-p 0.5") == "[Together] p50+50");
}

TEST_CASE_FIXTURE(Bisected, "bisect follows CPU time in duets") {
  ok(
      in_repo("sed -i 's/wall_us=/wall_us=1$LATDB_ROUND.5 cpu_us=/' loop; git commit -qam Clock; "
              "git tag -f start; pad 1; change Two usual=1020; pad 1"));
  CHECK(steps("-p 0.5 --duet --budget p50=1% --rounds 8") == "[Two] cpu_time:p50");
}

TEST_CASE_FIXTURE(Bisected, "bisect says when there is nothing to find, or it cannot search") {
  ok(in_repo("pad 2; git checkout -qb side start; change Break 'echo no compiler; exit 1'"));
  const std::string calm = ok(in_repo(bisect_all + std::string("--gate")));
  CHECK(calm.ends_with("is not provably worse than " + hash_of("Start").substr(0, 7) +
                       ", so there is no commit to find.\n"));
  for (const auto& [ends, message] :
       {std::pair{"main start", "name the older commit first"},
        {"main main", "are the same commit"},
        {"side main", "the last commit that they share is"},
        {"start nonesuch", "'nonesuch' is no commit"},
        {"start side", "'Break' exited with 1; its output:\n  no compiler"}}) {
    CHECK_CONTAINS(
        error(in_repo(std::string("latdb bisect --build 'sh build' ") + ends + " 'sh bench'")),
        message);
  }
}

TEST_CASE_FIXTURE(Bisected, "an interrupted search reports what it has found") {
  ok(
      in_repo("change One usual=1200; pad 1; change Stop '[ $usual = 0 ] || [ -n \"$LATDB_SIDE\" ] "
              "|| kill $(cat $TMPDIR/../pid)'; "
              "sed -i '$d' costs; change Two usual=1500"));
  const Outcome outcome = run(in_repo("env --default-signal bash -c \"echo \\$\\$ >../pid; exec " +
                                      std::string(bisect_all) + "-p 0.5\""));
  CHECK(outcome.status == 143);
  CHECK_CONTAINS(outcome.out, " One\n  get p50");
  CHECK(outcome.out.ends_with("The search was cut short, and may have missed commits.\n"));
  CHECK(ok("ls -A tmp").empty());
}
