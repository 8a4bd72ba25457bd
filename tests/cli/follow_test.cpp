#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

// `stored N` waits until the database holds at least N samples. Its limit only ends a test that
// hangs.
struct Following : Sandbox {
  std::string sh(std::string_view commands) const {
    return ok(R"sh(trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT
      records() { seq -f 'op=get note=some-words-that-make-a-line-long latency_ms=%g' "$@"; }
      count() { sqlite3 -cmd '.timeout 60000' latency.db 'SELECT total(samples) FROM runs' 2>/dev/null || echo 0; }
      stored() {
        for _ in $(seq 1200); do
          if [[ -s latency.db ]] && n=$(count) && ((${n%.*} >= $1)); then return; fi
          sleep 0.05
        done
        return 1
      }
      stop() { kill "-$1" "$2"; wait "$2" 2>/dev/null || true; }
      )sh" + std::string(commands));
  }

  std::string times() const {
    return query("SELECT count(*), count(DISTINCT wall_us), max(wall_us) / 1000 FROM samples");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Following, "real nginx, rotated both ways, with the follower killed at random") {
  write("nginx.conf", R"(user root; pid nginx.pid; daemon off; events {}
    http {
      log_format timed '$remote_addr - $remote_user [$time_local] "$request" $status '
                       '$body_bytes_sent "$http_referer" "$http_user_agent" rt=$request_time';
      access_log logs/access.log timed;
      client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
      server { listen unix:nginx.sock; return 200; }
    })");
  // Lines that are written between copytruncate's two steps are in no file, so it gets a quiet
  // moment.
  sh(R"sh(PATH=$PATH:/usr/sbin:$ROOT/build/nginx/usr/sbin; umask 022; mkdir logs; RANDOM=17
    for way in create copytruncate; do
      printf '"%s" {\n rotate 99\n compress\n delaycompress\n %s\n postrotate\n  %s\n endscript\n}\n' \
        "$PWD/logs/access.log" $way "[ $way = copytruncate ] || kill -USR1 \$(cat '$PWD/nginx.pid')" >$way.conf
    done
    nginx -p "$PWD" -e error.log -c nginx.conf & server=$!
    trap 'kill $server; kill -9 $follower 2>/dev/null || true' EXIT
    ask() { curl -sf --noproxy '*' --unix-socket nginx.sock "http://localhost/{a,b}?round=$1&n=[1-$2]"; }
    follow() { latdb ingest --follow --run prod logs/access.log 2>>told & follower=$!; }
    curl -sf --retry 30 --retry-all-errors --retry-delay 1 --noproxy '*' --unix-socket nginx.sock http://localhost/first
    follow; stored 1
    for round in $(seq 12); do
      ask "$round" 600 & asking=$!
      sleep "0.0$((RANDOM % 10))"
      if ((round % 3 == 0)); then wait $asking; logrotate -f -s state copytruncate.conf; fi
      if ((round % 3 == 1)); then logrotate -f -s state create.conf; fi
      wait $asking
      if ((round == 6)); then stored 7201; fi
      if ((RANDOM % 3 > 0)); then stop 9 $follower; follow; sleep "0.0$((RANDOM % 10))"; fi
    done
    stored 14401; stop TERM $follower
    latdb ingest --append --run prod logs/access.log* 2>again
    latdb check
    zcat -f logs/access.log* | cut -d' ' -f7 | sort >logged
    latdb sql --format csv "SELECT coalesce(extra ->> 'url', name) FROM samples" | tail -n +2 | sort >kept)sh");
  CHECK(ok("wc -l <logged; ls logs | wc -l") == "14401\n9\n");
  CHECK(ok("cmp logged kept && grep -vc 'nothing new' again || true") == "0\n");
  CHECK(query("SELECT sources FROM runs") == "1");
}

TEST_CASE_FIXTURE(
    Following,
    "bad lines are counted, others can write between commits, and a signal stores the rest") {
  const std::string told = sh(
      R"sh(echo op,latency_ms >app.csv; printf 'op,latency_ms\nold,9999\n' >app.csv.1; touch -d yesterday app.csv.1
    latdb ingest --follow app.csv 2>told & follower=$!
    printf 'a,1\na,x2\n"a,2\na,2\n' >>app.csv; stored 2
    sqlite3 -cmd '.timeout 60000' latency.db "UPDATE runs SET tags = '{}'"
    mkdir old; mv app.csv old; printf 'op,latency_ms\na,4\n' >app.csv; echo a,3 >>old/app.csv
    kill $follower; wait $follower || echo "status $?"; cat told)sh");
  CHECK_CONTAINS(told, "status 143");
  CHECK_CONTAINS(told, "stored 4 samples in run 'app', and skipped 2 bad records");
  CHECK(times() == "4|4|4");
}

TEST_CASE_FIXTURE(
    Following, "stdin is stored as it comes, and what a restarted producer repeats is left out") {
  sh(R"sh(mkfifo pipe; latdb ingest --follow --run prod - <pipe & follower=$!
    exec 3>pipe; records 1 500 >&3; stored 500; records 501 600 >&3; stored 600; stop 9 $follower
    records 591 700 | latdb ingest --follow --run prod -
    records 591 800 | latdb ingest --follow --run prod -)sh");
  CHECK(times() == "800|800|800");
}

TEST_CASE_FIXTURE(Following, "a pattern takes in new files, and a terminal shows the last minute") {
  const std::string shown = sh(R"sh(
    script -qfc "echo \$\$ >pid; exec latdb ingest --follow --run prod 'app-*.log'" screen >/dev/null &
    records 1 50 >app-mon.log; stored 50; records 51 100 >app-tue.log; stored 100
    for _ in $(seq 600); do grep -q '100 stored' screen && break; sleep 0.05; done
    kill "$(cat pid)"; wait || true; cat screen)sh");
  CHECK_CONTAINS(shown, "last minute: n 100, p50 50.0 ms, p95 95.0 ms, p99 99.0 ms; 100 stored");
}

TEST_CASE_FIXTURE(Following, "input that cannot be read at all ends it, with the cause") {
  CHECK_CONTAINS(error("seq 5 | latdb ingest --follow -"), "pass --unit");
  CHECK_CONTAINS(error("latdb ingest --follow nowhere/access.log"),
                 "cannot open nowhere/access.log");
}

TEST_CASE_FIXTURE(Following, "more logs than the process may have open files") {
  sh(R"sh(write_all() {
      for host in $(seq 80); do mkdir -p "web$host"; records "$1$host.1" "$1$host.1" >>"web$host/app.log"; done
    }
    write_all 100
    (ulimit -n 64; exec latdb ingest --follow --run prod 'web*/app.log' 2>told) & follower=$!
    stored 80
    write_all 200; for log in web*/app.log; do mv "$log" "$log.1"; done; write_all 300
    stored 240; stop TERM $follower)sh");
  CHECK(query("SELECT count(*), count(DISTINCT wall_us) FROM samples") == "240|240");
  CHECK(ok("grep -c warning told || true") == "0\n");
}
