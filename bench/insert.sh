#!/usr/bin/env bash
# Inserts samples in interleaved series by SQL, a statement each, from Python without the extension.
# Fails unless a million take under 1.5 times as long each as a tenth of that, and pass `check`.
# Usage: bench/insert.sh [LATDB]
set -euo pipefail
latdb=$(realpath "${1:-build/latdb}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LATDB_DB=latency.db

# Prints the seconds that SAMPLES in SERIES take.
insert() {
  rm -f latency.db
  "$latdb" init
  python3 -c 'import sqlite3, sys, time
samples, series = map(int, sys.argv[1:])
rows = ((f"op{i % series}", 1772355600 + i / 100, i * 7919 % 100003) for i in range(samples))
start = time.perf_counter()
with sqlite3.connect("latency.db") as db:
    db.executemany("INSERT INTO samples (run, name, ts, wall_us) VALUES (1, ?, ?, ?)", rows)
print(round(time.perf_counter() - start, 2))' "$@"
}

seconds() { TIMEFORMAT=%2R && { time "$@" &>/dev/null; } 2>&1; }

for series in 8 1000; do
  tenth=$(insert 100000 $series)
  whole=$(insert 1000000 $series)
  "$latdb" check &>/dev/null
  [[ $("$latdb" sql 'SELECT sum(n) FROM latency_report' --format csv | tail -n 1) == 1000000 ]]
  echo "$series series: 100,000 in $tenth s, 1,000,000 in $whole s; report $(seconds "$latdb" report) s," \
    "check --repair $(seconds "$latdb" check --repair) s, report then $(seconds "$latdb" report) s"
  awk "BEGIN { exit ($whole > 15 * $tenth) }"
done
