// Each command must print for a cluster what it prints for the file that was pushed.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "tests/cluster/two_shards.hpp"

using namespace latdb::testing;

namespace {

// Its cells take every form that could mislead ClickHouse's plain reading of JSON.
std::string awkward_log(std::uint64_t seed, int records) {
  std::mt19937_64 random(seed);
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  std::string log;
  for (int i = 0; i < records; ++i) {
    log += fmt::format(R"({{"name":"{}","seq_len":{},"status":{},"size":{})",
                       one_of({"get", "get", "get", "put"}), one_of({"10", "10", "20"}),
                       random() % 20 == 0 ? 500 : 200, random() % 9);
    if (random() % 40 > 0)
      log += fmt::format(R"(,"latency_us":{}{})", random() % 5000 + seed * 300,
                         one_of({"", "", ".25"}));
    if (random() % 30 > 0)
      log += fmt::format(R"(,"ts":{}{})", 1'772'323'200 + i * 600 / records,
                         one_of({"", ".001", ".999"}));
    if (random() % 4 == 0) log += R"(,"peer":{"host":"h1","wait_ms":7})";
    if (random() % 10 > 0) {
      log +=
          fmt::format(R"(,"host":{})",
                      one_of({R"("h0")", R"("h1")", R"("h1")", R"("h1h")", R"("")", "null", "true",
                              R"("h\"1}")", R"("[h1,")", R"("\"host\":\"h1\"")", R"("hö")", "7"}));
    }
    log += one_of({R"(,"wait_ms":3)", R"(,"wait_ms":2.9999999999999)", R"(,"wait_ms":4.5)",
                   R"(,"wait_ms":"3ms")", R"(,"wait_s":0.004)", R"(,"wait_ms":0)",
                   R"(,"wait_ms":1e1)", R"(,"wait_ms":null)", ""});
    log += fmt::format(R"(,"big":900719925474099{}{}}})"
                       "\n",
                       random() % 10, random() % 8 == 0 ? R"(,"gaps_ms":[1,2.5,40])" : "");
  }
  return log;
}

}  // namespace

TEST_CASE_FIXTURE(TwoShards, "every command, on real output of many tools") {
  sh(R"(cp "$ROOT"/examples/* .
        latdb ingest --run base --tag branch=main --at 2026-03-01 run.log run.folded
        latdb ingest --run head --tag branch=dev --at 2026-03-02 next.log next.folded
        latdb ingest --run again --tag branch=main --at 2026-03-02 --pack next.log
        latdb ingest access.log.gz vllm-base.json vllm-head.json
        latdb ingest "$DATA"/tools/{jmh.json,k6.csv,gbench.json} "$DATA/column-log/realistic.log"
        latdb ingest --run rperf "$DATA/profiles/rperf/profiles/sixty-head.json"
        latdb race --base-run raced-base --head-run raced-head --rounds 4 'cat run.log' 'cat next.log' >/dev/null || true
        latdb race --base-run duet-base --head-run duet-head --rounds 4 --time --duet true 'cat run.log' >/dev/null
        latdb budget 'dec*' p99=150% p50=20ms
        latdb push $URL)");
  CHECK_CONTAINS(check_same("diff base head"), "decode seq_len=512");
  CHECK_CONTAINS(check_same("diff duet-base duet-head --by-stat"), "pair_differences");
  for (const char* const arguments :
       {"runs --format json",
        "runs --tag branch=main",
        "budget",
        "report",
        "report nothing",
        "report base -p 0.999 --format json",
        "report branch=dev --gate",
        "report jmh --format csv",
        "report jmh --where 'wall_us>1us' --by name --format csv",
        "report realistic --jobs",
        "report access --by status,wall_us:10ms --where 'wall_us>2ms' --slo 50ms --format csv",
        "report access --by wall_us --where status=200 --format csv",
        "report k6 --by status --format csv",
        "report vllm-head --metric ttft --metric itl --format csv",
        "report access --by status --every 10m --slo 100ms --format csv",
        "report vllm-head --slo ttft=60ms --slo itl=21ms --by name --format csv",
        "report access --by upstream --where 'status!=418' --since 2m --limit 2",
        "report access --slo 100ms --format prometheus",
        "diff vllm-base vllm-head --slo ttft=150ms --budget goodput_per_s=5%",
        "diff base head --gate --by-stat",
        "diff base next.log --where 'wall_us>1ms' --format json",
        "diff base run.log",
        "diff raced-base raced-head --by-stat",
        "diff raced-base raced-head --by name --by-stat",
        "diff vllm-base vllm-head --by name --metric ttft --by-stat",
        "hist base head",
        "hist access --by status --format csv",
        "trend --format csv",
        "trend decode --tag branch=main --gate",
        "trend decode --by-tag branch --where 'wall_us>1ms' --format csv",
        "profile report",
        "profile report base --format json",
        "profile report again",
        "profile diff base head",
        "html base head -o -",
        "html raced-base raced-head -o -",
        "html access -o -",
        "html jmh -o -",
        "html base head --by name --where 'wall_us<9ms' -o -",
        "html base next.log -o - | sed 's/created_at[^,]*//g'",
        "explain access | sed '/^The slowest/,$d'",
        "explain access --where 'status=200' --since 30m --format json",
        "explain base head | sed '/^The slowest/,$d'",
        "explain vllm-base vllm-head --metric ttft | sed '/^The slowest/,$d'",
        "explain base next.log | sed '/^The slowest/,$d'",
        "export --all --format jsonl | cksum",
        "export access --since 10m --where status=200",
        "export jmh --where 'wall_us>1us' | cksum",
        "export base next.log 2>/dev/null | cut -d, -f1-12",
        "export base --format collapsed",
        "rm --keep 3 --dry-run",
        "rm access --until 10m --dry-run"}) {
    check_same(arguments);
  }
  for (const char* const arguments :
       {"slowest access",
        "slowest access --by status --every 20m --where 'upstream!=*1:*' --limit 2",
        "slowest jmh --limit 3", "slowest vllm-head --metric itl --metric ttft",
        "explain access --show slowest"})
    check_same_but_ids(arguments);
  CHECK(sh("LATDB_DB=$URL2 latdb report base") == sh("latdb report base"));

  const std::string everything =
      " export --all --format csv; latdb --db $db runs --format csv; latdb --db $db budget;"
      "latdb --db $db profile report rperf; latdb --db $db sql 'SELECT * FROM sources ORDER BY 1, "
      "2'";
  sh("mapfile -t runs < <(latdb runs --format tsv | tail -n +2 | cut -f1)\n"
     R"(latdb --db pulled.db pull $URL "${runs[@]}"; latdb --db pulled.db check)");
  CHECK(sh("db=pulled.db; latdb --db $db" + everything) == sh("db=latency.db; latdb" + everything));
  CHECK_CONTAINS(sh("latdb --db pulled.db pull $URL base"),
                 "nothing added; 2 sources already here");

  for (const char* const arguments :
       {"sql 'SELECT 1'", "shell", "check", "pack base", "ingest run.log",
        "ingest --append run.log", "merge latency.db", "race true true"}) {
    CHECK_CONTAINS(refusal(std::string("there ") + arguments), "latdb pull URL");
  }
}

TEST_CASE_FIXTURE(TwoShards, "seeded random selections of awkward cells") {
  write("a.jsonl", awkward_log(1, 3000));
  write("b.jsonl", awkward_log(2, 2000));
  write("c.jsonl", awkward_log(3, 700));
  sh("latdb ingest --run base a.jsonl; latdb ingest --run head --pack b.jsonl\n"
     "latdb ingest --run head --label size c.jsonl; latdb push $URL");
  const std::vector<const char*> filters{"--where host=h1",
                                         "--where host!=h1",
                                         "--where host=",
                                         "--where 'host=h*'",
                                         "--where 'host=*1*'",
                                         "--where 'host=h*1*h'",
                                         "--where 'host!=*1'",
                                         "--where 'host=h\"1}'",
                                         "--where 'host=*5b*'",
                                         "--where host=1",
                                         "--where 'host=*'",
                                         "--where peer.host=h1",
                                         "--where 'wait>=3ms'",
                                         "--where 'wait_ms<3'",
                                         "--where wait!=3ms",
                                         "--where 'wait=*'",
                                         "--where 'size>4'",
                                         "--where size=4",
                                         "--where 'seq_len>10'",
                                         "--where 'big>9007199254740992'",
                                         "--where failed=0",
                                         "--where 'latency_us<=2500'",
                                         "--where wall_us=",
                                         "--since 2026-03-01T00:03:00Z",
                                         "--until 2026-03-01T00:07:30Z",
                                         "--since 90s",
                                         ""};
  const std::vector<const char*> groupings{"--by host",
                                           "--by name,status",
                                           "--by size:pow2",
                                           "--by wait:3ms,4ms",
                                           "--by wait:pow2",
                                           "--by big",
                                           "--by source --every 2m",
                                           "--every 90s",
                                           "--by wall_us:1ms",
                                           "--by failed,peer.host",
                                           "--by name",
                                           ""};
  const std::vector<const char*> metrics{"--metric wait", "--metric size --metric wall_us",
                                         "--metric gaps", "", ""};
  const std::vector<const char*> commands{"report base -p 0.9", "report head --slo 0",
                                          "diff base head --by-stat"};
  std::mt19937_64 random(18);
  const auto any_of = [&](const std::vector<const char*>& choices) {
    return choices[random() % choices.size()];
  };
  std::size_t answered = 0;
  for (std::size_t i = 0; i < 2 * filters.size(); ++i) {
    const std::string output = check_same(fmt::format(
        "{} --format csv {} {} {} {}", commands[i % commands.size()], filters[i / 2],
        i % 2 == 0 ? "" : any_of(filters), groupings[i % groupings.size()], any_of(metrics)));
    answered += output.find("latdb: ") == std::string::npos ? 1U : 0U;
  }
  CHECK(answered > filters.size());
  check_same("html base head --by host --where 'size>2' -o -");
  check_same("html head -o -");
  check_same("explain base head --where 'size>2' | sed '/^The slowest/,$d'");
  check_same_but_ids("slowest head --by host --where 'wait>=3ms'");
  check_same("export base head --where 'host=h1*' --until 2026-03-01T00:07:30Z");
  check_same("trend --every 2m --where host=h1 --format csv");
  CHECK_CONTAINS(check_same("report base --by hots"), "the fields are");
  // A later condition must not hide a cell that is no number.
  CHECK_CONTAINS(refusal("there report base --where 'host>0' --where 'size>99'"),
                 "is not a number");
  sh("latdb --db pulled.db pull $URL base head; latdb --db pulled.db check");
  CHECK(sh("latdb --db pulled.db export --all") == sh("latdb export --all"));
}

TEST_CASE_FIXTURE(TwoShards, "numbers keep every bit, and names stay data") {
  const std::string name = R"(a'b\'); DROP TABLE latdb.latdb_commit; -- {x} %s `é"\)";
  sh("name=" + shell_quote(name) + R"sh(
      seq 6 | latdb ingest - --unit us --run "$name" --name "$name" --tag "$name=$name" --tag empty=
      latdb budget "$name" p99=1ms
      sqlite3 latency.db "UPDATE samples SET wall_us = 9007199254740993, sample_id = 9223372036854775807,
          ts = 5.0, mem_read = -9223372036854775807, kernel_us = 0.1 + 0.2, mem_write = 1e300,
          extra = json_object('k''\"', 'v\') WHERE wall_us = 3"
      latdb push $URL; latdb --db pulled.db pull $URL "$name"; latdb --db pulled.db check)sh");
  CHECK(sh("sqlite3 pulled.db 'SELECT wall_us, sample_id, ts, mem_read, kernel_us = 0.1 + 0.2, "
           "mem_write, "
           "extra FROM samples WHERE ts NOT NULL'") ==
        "9007199254740993|9223372036854775807|5.0|-9223372036854775807|1|1.0e+300|{\"k'\\\"\":"
        "\"v\\\\\"}\n");
  check_same("runs --format json");
  check_same("budget --format json");
  CHECK_CONTAINS(
      check_same("report --format csv --by sample_id,ts --where " + shell_quote("k'\"=v\\")),
      "9223372036854775807,5.0,1,0,9007199254740993,");
  sh("there rm " + shell_quote(name));
  CHECK(sh("there runs --format tsv | wc -l") == "1\n");
}

TEST_CASE_FIXTURE(TwoShards, "the view has the columns of samples, and gives nearest ranks") {
  sh(R"(requests 1 100 >a.jsonl; latdb ingest a.jsonl; requests 1 7 >gone.jsonl; latdb ingest gone.jsonl
        seq 100 | latdb ingest - --unit us --run prod --name get
        latdb ingest "$DATA/tools/jmh.json"; latdb push $URL; there rm gone)");
  CHECK(sh("ask 2 'SELECT * FROM latdb.samples LIMIT 1 FORMAT TSVWithNames' | head -1") ==
        sh("latdb sql --format tsv 'SELECT * FROM samples LIMIT 1' | head -1"));
  CHECK(sh(R"(ask 2 "SELECT source, count(), uniqExact(id) FROM latdb.samples
                WHERE run IN ('a', 'gone') GROUP BY source")") == "a.jsonl\t100\t100\n");
  CHECK(sh(R"sh(ask 1 "$(sed -n '/^```clickhouse/,/^```/{/```/!p}' "$ROOT/docs/cluster.md")")sh") ==
        "get\t99\n");
  CHECK(
      sh(R"(ask 1 "SELECT run, source, name, seq_len, labels, ts, kernel_us, failed, extra FROM latdb.samples
                WHERE wall_us = 7000 AND run = 'a'")") ==
      "a\ta.jsonl\top1\t\\N\t{}\t1772323207\t\\N\t0\t{\"host\":\"h1\"}\n");
  CHECK(sh(R"(ask 1 "SELECT count() FROM latdb.samples WHERE run = 'jmh'")") ==
        query("SELECT samples FROM runs WHERE name = 'jmh'") + "\n");
}

TEST_CASE_FIXTURE(TwoShards, "a database of release 1 is pushed whole") {
  sh(R"(cp "$DATA/databases/v1.db" latency.db; latdb push $URL)");
  for (const char* const arguments :
       {"runs --format csv", "trend --format csv", "budget", "profile report"})
    check_same(arguments);
}

TEST_CASE_FIXTURE(TwoShards, "gates count failures and pass over strays as they do locally") {
  sh("latdb ingest --append $DATA/gate/stale.log; latdb ingest $DATA/gate/{future-ts,all-502}.log; "
     "latdb push $URL");
  CHECK_CONTAINS(check_same("report future-ts --since 10s"), " 12 ");
  CHECK_CONTAINS(check_same("report all-502 --gate --budget p99=1s"), "breaks p99=1s");
  CHECK_CONTAINS(check_same("diff stale all-502 --gate --budget p99=1s,failed=5%"), "now_failing");
  CHECK_CONTAINS(check_same("report stale --since 5m --gate --budget p99=1s"),
                 "counts back from now");
}

TEST_CASE_FIXTURE(TwoShards, "levels are accepted on a cluster, and travel with their runs") {
  sh(R"(cp "$DATA/databases/v3-full.db" latency.db; latdb accept night-12 --note 'so it is'; latdb push $URL)");
  CHECK_CONTAINS(check_same("accept"), "so it is");
  CHECK_CONTAINS(check_same("trend nightly --gate"), "the gate failed");
  sh("there accept night-33 --name 'night*'; there trend nightly --gate; there accept --rm "
     "night-12");
  CHECK(sh("latdb --db pulled.db pull $URL night-12 night-33 2>/dev/null; sqlite3 pulled.db "
           "'SELECT run, pattern FROM acceptances'") == "night-33|night*\n");
}

TEST_CASE_FIXTURE(TwoShards,
                  "the runs of a cluster of format 2 are accepted, and later ones are not") {
  sh(R"(cp "$DATA/databases/v3-full.db" latency.db; latdb push $URL
        for node in 1 2; do
          ask $node "CREATE TABLE latdb.old AS latdb.latdb_format"
          ask $node "INSERT INTO latdb.old SELECT 2, setup, cluster, nodes, slots, slot FROM latdb.latdb_format"
          ask $node "DROP TABLE latdb.latdb_format"; ask $node "RENAME TABLE latdb.old TO latdb.latdb_format"
        done
        there trend nightly --gate
        for night in 34 35; do echo name=nightly wall_us=200 | latdb ingest - --run night-$night; done
        latdb push $URL)");
  CHECK(sh(R"(ask 2 "SELECT max(version) FROM latdb.latdb_format")") == "3\n");
  CHECK_CONTAINS(sh("there trend nightly --gate || true"), "slower since run 'night-34'");
}

TEST_CASE_FIXTURE(TwoShards,
                  "spans are linked on a cluster, and a slow sample's id is the view's") {
  sh(R"(latdb ingest --run spans "$DATA"/recorded/{jaeger,otlp,zipkin}.json; requests 1 40000 >a.log; latdb ingest a.log; latdb push $URL)");
  check_same("report spans --metric self_time --format csv");
  check_same_but_ids("slowest spans --metric self_time");
  check_same("explain spans");
  check_same("explain a --where 'wall_us>1s' | sed '/^The slowest/,$d'");
  const std::string id = parse_tsv(sh("there slowest a --limit 1 --format tsv")).at(0)["id"];
  CHECK(sh("ask 1 'SELECT wall_us FROM latdb.samples WHERE id = " + id + "'") == "40000000\n");
}
