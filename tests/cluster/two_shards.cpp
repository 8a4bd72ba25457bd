#include "tests/cluster/two_shards.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace latdb::testing {

TwoShards::TwoShards(Start start)
    : prelude_(fmt::format("OWNER={}", getpid()) + R"sh(
    unset CLICKHOUSE_USER CLICKHOUSE_PASSWORD LATDB_TIMEOUT LATDB_ALLOW_STALE; export no_proxy='*'
    URL=clickhouse://127.0.0.1:$(<nodes/1/http)/latdb URL2=clickhouse://127.0.0.1:$(<nodes/2/http)/latdb
    TLS=clickhouse+https://127.0.0.1:$(<nodes/https)/latdb BALANCED=clickhouse://127.0.0.1:$(<nodes/balancer)/latdb
    front() { "$ROOT/tests/cluster/nodes.sh" front "$PWD/nodes" $OWNER; }
    there() { latdb --db "$URL" "$@"; }
    ask() { curl -sS --fail-with-body "http://127.0.0.1:$(<nodes/$1/http)/" --data-binary "${@:2}"; }
    signal() { kill -$1 $(<nodes/$2/pid); }
    stop() { signal KILL $1; while curl -s "http://127.0.0.1:$(<nodes/$1/http)/" >/dev/null; do sleep 0.05; done; }
    start() { "$ROOT/tests/cluster/nodes.sh" start "$PWD/nodes" $1 $OWNER; }
    requests() {
      seq $1 $2 | awk '{ printf "{\"ts\":%d,\"name\":\"op%d\",\"latency_ms\":%d,\"host\":\"h%d\"}\n", 1772323200 + $1, $1 % 3, $1, $1 % 2 }'
    }
    exec 2>&1
    )sh") {
  ok(R"("$ROOT/tests/cluster/nodes.sh" configure "$PWD/nodes")");
  sh("start 1 & start 2; wait $!");
  if (start == Start::set_up) sh("latdb remote init --cluster lat $URL $URL2");
}

TwoShards::~TwoShards() { run("kill -9 $(cat nodes/?/pid nodes/pid)"); }

std::string TwoShards::sh(const std::string& script) const {
  const Outcome outcome = run("set -e -o pipefail\n" + prelude_ + script);
  REQUIRE_MESSAGE(outcome.status == 0, script, "\n", outcome.out);
  return outcome.out;
}

std::string TwoShards::refusal(const std::string& script) const {
  const Outcome outcome = run(prelude_ + script);
  REQUIRE_MESSAGE(outcome.status == 2, script, "\n", outcome.out);
  return outcome.out;
}

std::string TwoShards::check_same(const std::string& arguments) const {
  const Outcome local = run(prelude_ + "latdb " + arguments);
  const Outcome remote = run(prelude_ + "there " + arguments);
  CAPTURE(arguments);
  // A page is too long to show whole.
  const auto alike = static_cast<std::size_t>(std::ranges::mismatch(remote.out, local.out).in1 -
                                              remote.out.begin());
  const std::size_t start = alike - std::min<std::size_t>(alike, 150);
  CHECK(remote.out.substr(start, 400) == local.out.substr(start, 400));
  CHECK(remote.status == local.status);
  return remote.out;
}

}  // namespace latdb::testing
