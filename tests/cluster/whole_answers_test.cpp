// Replicas that lag, and users whose profiles cut answers short.
#include <doctest/doctest.h>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

namespace {

const std::vector<std::string> questions{
    "report prod --by host",
    "report prod --by ts --where 'wall_us>9ms' --format csv",
    "report prod --every 2s --since 8m --format csv",
    "diff prod prod --base-where host=h0 --head-where host=h1 --format csv",
    "slowest prod --limit 200 --format csv | cut -d, -f1,4-",
    "export prod",
    "rm prod --until 1m --dry-run"};

struct Doubtful : TwoShards {
  Doubtful() : TwoShards(Start::empty) {}

  void fill(const std::string& cluster) const {
    sh("latdb remote init --cluster " + cluster + R"( $URL $URL2
       requests 1 600 >a.log; latdb ingest --append --run prod a.log; latdb push $URL)");
  }

  // How many of the questions get the local answer. Each of the others must get a refusal.
  std::size_t whole_answers(const std::string& before) const {
    std::size_t answered = 0;
    for (const std::string& question : questions) {
      CAPTURE(question);
      const std::string answer =
          sh(before + "{ there " + question + "; } 2>said || echo failed with $?");
      if (answer.ends_with("failed with 2\n")) continue;
      CHECK(answer + read("said") == sh("{ latdb " + question + "; } 2>said; cat said"));
      ++answered;
    }
    return answered;
  }

  // Pushed two days ago, and so old enough to be taken for litter.
  void add_sixty_old_runs() const {
    sh(R"(for i in {1..60}; do requests ${i}01 ${i}05 >r$i.log; done; latdb ingest r*.log; latdb push $URL
          for node in 1 2; do for table in piece commit; do
            ask $node "ALTER TABLE latdb.latdb_$table UPDATE pushed = now() - 172800 WHERE 1 SETTINGS mutations_sync = 1"
          done; done)");
  }

  std::string deletions() const {
    return sh(
        R"(for node in 1 2; do ask $node "SELECT count() FROM system.mutations WHERE command LIKE '%DELETE%'"; done)");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Doubtful, "a replica that lacks the latest samples gives way to its twin") {
  fill("twins");
  std::string lacking = "sample";
  SUBCASE("and has their commit") {}
  SUBCASE("and all else of their push") { lacking = "sample piece commit"; }
  sh("tables='" + lacking + R"sh('; front
      for table in $tables; do ask 2 "CREATE TABLE latdb.old_$table CLONE AS latdb.latdb_$table"; done
      requests 601 1200 >>a.log; latdb ingest --append --run prod a.log; latdb push $URL
      for table in $tables; do ask 2 "EXCHANGE TABLES latdb.old_$table AND latdb.latdb_$table"; done)sh");
  CHECK(sh("ask 2 'SELECT count() FROM latdb.latdb_sample_all'") == "600\n");
  CHECK(whole_answers("URL=$BALANCED; ") == questions.size());
  CHECK(whole_answers("URL=$URL2; ") == questions.size());
  // Nor is that taken for a loss, or for litter.
  CHECK_CONTAINS(sh("latdb push $URL2"), "nothing added");
  sh(R"(for node in 1 2; do
          ask $node "ALTER TABLE latdb.latdb_piece UPDATE pushed = now() - 172800 WHERE 1 SETTINGS mutations_sync = 1"
        done; latdb --db $URL2 rm --keep 9)");
  CHECK(
      sh(R"(ask 1 "SELECT count() FROM system.mutations WHERE table = 'latdb_sample' AND command LIKE '%DELETE%'")") ==
      "0\n");
  sh("stop 1");
  // That push gave it the commits that it lacked.
  CHECK(whole_answers("export LATDB_ALLOW_STALE=1; URL=$URL2; ") == 0);
}

TEST_CASE_FIXTURE(Doubtful, "a replica that was emptied learns what it lacks") {
  fill("twins");
  const std::string init = "latdb remote init --cluster twins $URL $URL2";
  CHECK(sh(init).find("note") == std::string::npos);
  sh("there budget '*' p99=1ms; ask 2 'DROP DATABASE latdb SYNC'");
  CHECK_CONTAINS(sh(init), "some replica lacks samples that its twin has");
  const std::string budgets = sh("there budget; stop 1");
  CHECK_CONTAINS(sh("LATDB_ALLOW_STALE=1 latdb --db $URL2 budget"), budgets);
  CHECK_CONTAINS(refusal("LATDB_ALLOW_STALE=1 latdb --db $URL2 runs"),
                 "of run 'prod' are not what was pushed");
}

TEST_CASE_FIXTURE(Doubtful, "a profile gives the whole answer or none") {
  fill("lat");
  CHECK(sh("ask 1 'SELECT ts FROM latdb.latdb_sample_all' -u limited: | wc -l") == "100\n");
  CHECK(whole_answers("export CLICKHOUSE_USER=limited; ") == questions.size());
  CHECK(whole_answers("export CLICKHOUSE_USER=hasty; ") == questions.size());
  CHECK(whole_answers("export CLICKHOUSE_USER=breaking; ") < questions.size());
  // No setting is pinned against this one, so only the proofs can stop it.
  CHECK(whole_answers("export CLICKHOUSE_USER=filtered; ") < questions.size());
  CHECK_CONTAINS(refusal("CLICKHOUSE_USER=filtered there export prod"), "the user's profile");

  // Neither an insert that returns early nor a cached list may hide a push.
  sh("requests 601 700 >>a.log; latdb ingest --append --run prod a.log; CLICKHOUSE_USER=hasty "
     "latdb push $URL");
  CHECK(sh("CLICKHOUSE_USER=hasty there report") == sh("latdb report"));
}

TEST_CASE_FIXTURE(Doubtful, "commits that arrive during a read do not make it seem partial") {
  fill("lat");
  const std::string said = sh(R"sh(
      for writer in 1 2 3; do
        while [ ! -e enough ] && ask 1 'INSERT INTO latdb.latdb_commit SELECT * FROM latdb.latdb_commit LIMIT 1'; do :; done &
      done
      for i in {1..20}; do there rm --keep 9 || true; done; touch enough; wait)sh");
  CHECK(said.find("only a part") == std::string::npos);
  check_same("runs");
}

TEST_CASE_FIXTURE(Doubtful, "nothing is deleted for a list that was cut short") {
  std::string cluster = "lat";
  SUBCASE("by the user's profile") {}
  SUBCASE("by that of the user whom the nodes ask") { cluster = "capped"; }
  fill(cluster);
  add_sixty_old_runs();
  whole_answers("");
  for (const std::string user :
       {"default", "limited", "hasty", "breaking", "filtered", "blinkered"}) {
    CAPTURE(user);
    sh("CLICKHOUSE_USER=" + user + " there rm --older-than 300d || test $? = 2");
    CHECK(deletions() == "0\n0\n");
  }
  for (const std::string command : {"rm --older-than 300d", "runs", "diff --gate", "export --all"})
    CHECK_CONTAINS(refusal("CLICKHOUSE_USER=blinkered there " + command), "gave only a part");
  CHECK(sh("CLICKHOUSE_USER=limited there runs --format csv") == sh("latdb runs --format csv"));
}
