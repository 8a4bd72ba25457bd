#include <doctest/doctest.h>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

namespace {

// Each shard holds some of its samples.
struct Stocked : TwoShards {
  Stocked() {
    sh("requests 1 300 >a.log; latdb ingest --label ts --run prod a.log; latdb push $URL; requests "
       "301 600 >b.log\n"
       "latdb --db more.db ingest --label ts --run prod b.log");
  }

  void check_all_fail(const std::string& cause, const std::string& before = "") const {
    for (const char* const command :
         {"there runs", "there report --by host", "latdb --db more.db push $URL", "there rm prod",
          "latdb --db new.db pull $URL prod"})
      CHECK_CONTAINS(refusal(before + command), cause);
    sh("test ! -e new.db");
  }
};

constexpr const char* make_second_shard_slow = R"sh(
    ask 2 'RENAME TABLE latdb.latdb_sample TO latdb.kept'
    ask 2 'CREATE VIEW latdb.latdb_sample AS SELECT * FROM latdb.kept WHERE sleepEachRow(0.01) = 0'
    )sh";

// Once it is busy with a query of the table.
constexpr const char* kill_second_shard_part_way = R"sh(
    (until ask 2 "SELECT query FROM system.processes" | grep -q 'latdb_sample'; do sleep 0.02; done; signal KILL 2) &
    )sh";

}  // namespace

TEST_CASE_FIXTURE(Stocked, "a shard that is down, and one that is frozen") {
  sh("signal STOP 2");
  for (const char* const command : {"there report", "latdb --db more.db push $URL"}) {
    CHECK_CONTAINS(refusal(std::string("export LATDB_TIMEOUT=1s; ") + command),
                   "timed out; no answer comes from the node " + second_node());
  }
  sh("stop 2");
  check_all_fail("no answer comes from the node " + second_node());
  CHECK_CONTAINS(refusal("latdb --db $URL2 runs"), second_node());
  // It comes back as soon as the first try has failed, and the tries are slowed until it has.
  CHECK(
      sh(R"sh(failures() { ask 1 "SELECT sum(value) FROM system.errors WHERE code IN (279, 369)"; }
        before=$(failures); latdb --db $URL report --by host & client=$!
        while [ "$(failures)" = "$before" ]; do sleep 0.01; done
        kill -STOP $client; start 2; kill -CONT $client; wait $client)sh") ==
      sh("latdb report --by host"));
}

TEST_CASE_FIXTURE(Stocked, "a slow shard is waited for, and one that dies in a read is an error") {
  sh(make_second_shard_slow);
  CHECK(sh("LATDB_TIMEOUT=2s there report --by host") == sh("latdb report --by host"));
  CHECK_CONTAINS(refusal(std::string(kill_second_shard_part_way) + "there report --by host"),
                 "no answer comes from the node " + second_node());
}

TEST_CASE_FIXTURE(Stocked, "a shard that dies in a push") {
  sh("ask 2 'CREATE MATERIALIZED VIEW latdb.brake ENGINE = Null AS SELECT sleep(3) AS s FROM "
     "latdb.latdb_sample'");
  CHECK_CONTAINS(refusal(std::string(kill_second_shard_part_way) + "latdb --db more.db push $URL"),
                 second_node());
  sh("start 2; ask 2 'DROP TABLE latdb.brake'");
  check_same("report --by host");
  sh("latdb --db more.db push $URL; latdb merge more.db");
  check_same("report --by host");
}

TEST_CASE_FIXTURE(Stocked, "a shard that was emptied") {
  SUBCASE("of its samples") {
    sh("ask 2 'TRUNCATE TABLE latdb.latdb_sample'");
    for (const char* const command :
         {"there report --by host", "there html -o -", "latdb --db new.db pull $URL prod",
          "there diff prod prod --base-where host=h0 --head-where host=h1"})
      CHECK_CONTAINS(refusal(command), "the samples of run 'prod' are not what was pushed");
    sh("ask 2 'TRUNCATE TABLE latdb.latdb_piece'; ask 2 'TRUNCATE TABLE latdb.latdb_commit'");
    CHECK_CONTAINS(refusal("there report"), "the pieces of run 'prod' are not what was pushed");
  }
  SUBCASE("of one table") {
    sh("ask 2 'DROP TABLE latdb.latdb_sample SYNC'");
    CHECK_CONTAINS(refusal("there report --by host"),
                   "the node " + second_node() + " is new or was emptied");
    sh("latdb remote init --cluster lat $URL $URL2");
  }
  SUBCASE("of everything") {
    sh("for table in sample piece commit format; do ask 2 \"TRUNCATE TABLE latdb.latdb_$table\"; "
       "done");
    check_all_fail("the node " + second_node() + " is new or was emptied");
    sh("stop 2; rm -r nodes/2/data; start 2");
    check_all_fail("the node " + second_node() + " is new or was emptied");
    check_all_fail("was emptied", "URL=$URL2; ");
    sh("latdb remote init --cluster lat $URL $URL2");
    CHECK_CONTAINS(refusal("there report"), "a shard has lost data");
  }
  CHECK_CONTAINS(sh("latdb push $URL"), "so it was sent again");
  check_same("report --by host");
  CHECK(sh("ask 2 'SELECT uniqExact(kind) FROM latdb.latdb_commit'") == "2\n");
}

TEST_CASE_FIXTURE(Stocked,
                  "a replica that is down stops pushes, and readers unless they allow it") {
  sh("URL+=2 URL2+=2; latdb remote init --cluster twins $URL $URL2; latdb push $URL; stop 2");
  for (const std::string command :
       {"report --by host", "diff prod prod --gate", "budget '*' p99=1ms", "rm prod"}) {
    const std::string said = refusal("URL+=2; there " + command);
    CHECK_CONTAINS(said, "every shard has a replica down");
    CHECK_CONTAINS(said, second_node());
  }
  CHECK(sh("URL+=2; LATDB_ALLOW_STALE=1 there report --by host") == sh("latdb report --by host"));
  CHECK_CONTAINS(refusal("latdb --db more.db push ${URL}2"), second_node());
}

TEST_CASE_FIXTURE(Stocked, "credentials, certificates, bad URLs and a newer schema") {
  const std::string login = "export CLICKHOUSE_USER=ci-writer CLICKHOUSE_PASSWORD='s3cret pa$$'; ";
  sh("front");
  CHECK(sh(login + "SSL_CERT_FILE=nodes/cert.pem latdb --db $TLS report") == sh("latdb report"));
  check_all_fail("certificate is not trusted", "URL=$TLS; ");
  CHECK_CONTAINS(refusal("SSL_CERT_FILE=nodes/cert.pem latdb --db ${TLS/127.0.0.1/localhost} runs"),
                 "certificate is not trusted");
  // The system's certificates are not even looked for.
  sh("openssl req -x509 -newkey ed25519 -nodes -subj /CN=other -keyout other.key -out other.pem");
  CHECK_CONTAINS(
      refusal("SSL_CERT_FILE=other.pem strace -f -o calls -e trace=file latdb --db $TLS runs"),
      "certificate is not trusted");
  CHECK_CONTAINS(read("calls"), "other.pem");
  CHECK(read("calls").find("/certs/") == std::string::npos);
  for (const auto& [script, cause] :
       {std::pair{login + "CLICKHOUSE_PASSWORD=s3cret there runs",
                  "the user or the password is wrong"},
        {login + "CLICKHOUSE_USER=ci-writer2 latdb push $URL", "the user or the password is wrong"},
        {"latdb push clickhouse://ci-writer:s3cret@${URL#*//}", "set CLICKHOUSE_USER"},
        {"latdb --db clickhouse://ci-writer:s3cret@${URL#*//} check", "only on a local database"},
        {"latdb --db \"$URL?password=s3cret\" runs", "set CLICKHOUSE_USER"},
        {"latdb push \"$URL;s3cret\"", "write a cluster's URL as"},
        {"latdb remote init --cluster lat $URL", "has 2 nodes"},
        {"latdb remote init --cluster lat ${URL}3 ${URL}3", "more than once"},
        {"latdb remote init --cluster tal $URL $URL2", "no cluster 'tal'"},
        {"latdb remote init --cluster twins $URL $URL2", "was set up for the cluster 'lat'"}}) {
    const std::string message = refusal(script);
    CHECK_CONTAINS(message, cause);
    CHECK(message.find("s3cret") == std::string::npos);
    CHECK(message.find("ci-writer") == std::string::npos);
  }
  sh("ask 2 'INSERT INTO latdb.latdb_format (version) VALUES (99)'");
  check_all_fail("has format version 99");
  CHECK_CONTAINS(refusal("latdb remote init --cluster lat $URL $URL2"), "upgrade latdb");
}

TEST_CASE_FIXTURE(Stocked, "a password travels in the clear only where the URL allows it") {
  // The balancer is the proxy, and answers for any name. Nothing listens on port 1.
  const std::string login =
      "unset no_proxy NO_PROXY; export CLICKHOUSE_USER=ci-writer CLICKHOUSE_PASSWORD='s3cret pa$$' "
      "http_proxy=http://127.0.0.1:$(<nodes/balancer); ";
  sh("front");
  const std::string report = sh("latdb report");
  for (const char* const command :
       {"--db clickhouse://node.invalid/latdb report", "push clickhouse://127.0.0.1.invalid/latdb",
        "pull clickhouse://node.invalid/latdb prod", "remote init clickhouse://node.invalid/other"})
    CHECK_CONTAINS(refusal(login + "latdb " + command), "the password would travel in the clear");
  CHECK(sh(login + "latdb --db clickhouse+http://node.invalid/latdb report") == report);
  CHECK(sh(login + "http_proxy=http://127.0.0.1:1 there report") == report);
}

TEST_CASE_FIXTURE(Stocked,
                  "a user with rights to one database pushes, and waits for a slow query") {
  const std::string team = "export CLICKHOUSE_USER=team; URL=${URL%/*}/team; ";
  for (const std::string table : {"clusters", "processes"})
    CHECK_CONTAINS(sh("ask 1 'SELECT 1 FROM system." + table + "' -u team: || true"), "Code: 497");
  sh(team + R"sh(latdb push $URL
      ask 1 'RENAME TABLE team.latdb_sample TO team.kept'
      ask 1 'CREATE VIEW team.latdb_sample AS SELECT * FROM team.kept WHERE sleepEachRow(0.006) = 0')sh");
  CHECK(sh(team + "LATDB_TIMEOUT=1s there report --by host") == sh("latdb report --by host"));
  sh("ask 1 'DROP VIEW team.latdb_sample'; ask 1 'RENAME TABLE team.kept TO team.latdb_sample'");
  CHECK(sh(team + "there rm prod") == "removed run 'prod'\n");
}
