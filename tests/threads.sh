#!/usr/bin/env bash
# usage: tests/threads.sh LATDB
# Takes each path that has threads, and those of ingest through each way that they can end. Meant
# for a ThreadSanitizer build, which exits with 66 on a race.
set -euo pipefail
latdb=("$(realpath "$1")")
# ThreadSanitizer needs less address randomisation than recent kernels apply.
if setarch -R true 2>/dev/null; then latdb=(setarch -R "${latdb[@]}"); fi
data=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LATDB_DB

passed=0
expect() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  if ((status != wanted)) || grep -q ThreadSanitizer err; then
    echo "exit status $status, not $wanted: $*" >&2
    cat err >&2
    exit 1
  fi
  ((++passed))
}

# Enough rows for several batches.
awk 'BEGIN { print "sample_id,wall_us,seq_len"; for (i = 0; i < 400000; i++) print i "," i % 977 "," i % 8 }' >big.csv

expect 0 "${latdb[@]}" ingest big.csv "$data"/run.log "$data"/run.folded
expect 0 "${latdb[@]}" sql --format csv 'SELECT count(*), max(wall_us) FROM samples WHERE run = '"'big'"
[[ $(tail -n 1 out) == 400000,976 ]]
expect 0 "${latdb[@]}" report big.csv
expect 0 "${latdb[@]}" diff big big --base-where 'wall_us<500' --head-where 'sample_id>9' --by kernel_us
expect 0 "${latdb[@]}" explain big
expect 0 "${latdb[@]}" ingest --append --run log big.csv
expect 0 "${latdb[@]}" pack big
expect 0 "${latdb[@]}" sql 'SELECT percentile(wall_us, 0.99) FROM samples GROUP BY run, seq_len'
expect 0 "${latdb[@]}" merge --db merged.db latency.db
expect 0 "${latdb[@]}" unpack big

# Each line format, with enough lines for chunks on several threads.
lines() {
  awk -v line="$1" 'BEGIN { for (i = 0; i < 20000; i++)
    printf line "\n", i / 3600, i / 60 % 60, i % 60, i % 3, i % 977, i }'
}
(echo ts,op,latency_ms,id && lines '2026-03-01T%02d:%02d:%02dZ,op%d,%d,"a,%d"') >table.log
lines '{"ts":"2026-03-01T%02d:%02d:%02dZ","op":"op%d","latency_ms":%d,"id":["a%d"]}' >json.log
lines 'ts=2026-03-01T%02d:%02d:%02dZ op=op%d latency_ms=%d id=a%d' >pairs.log
lines '::1 - - [01/Mar/2026:%02d:%02d:%02d +0000] "GET /op%d HTTP/1.1" 200 1 "-" "%d" 0.%d' >nginx.log
lines '2026-03-01 %02d:%02d:%02d UTC [%d] LOG:  duration: %d ms  statement: SELECT %d' >postgres.log
# Routes to learn, inside a wrapper.
lines '2026-03-01T%02d:%02d:%02dZ stdout F status=20%d took_ms=%d path=/users/ann%d' >pod.log
expect 0 "${latdb[@]}" ingest --db lines.db table.log json.log pairs.log nginx.log postgres.log pod.log
gzip -k1 json.log
expect 0 "${latdb[@]}" ingest --db lines.db --pack --run packed json.log.gz
expect 0 "${latdb[@]}" report --db lines.db table --every 2s
expect 0 "${latdb[@]}" diff --db lines.db table pairs.log --by op
expect 0 "${latdb[@]}" html --db lines.db table json -o page.html
expect 0 "${latdb[@]}" check --db lines.db
expect 0 "${latdb[@]}" export --db lines.db table packed
mv out export.jsonl
expect 0 "${latdb[@]}" ingest --db imported.db export.jsonl
expect 0 "${latdb[@]}" rm --db lines.db packed --until 2026-03-01T01:00Z

# An upgrade makes blocks.
install -m 644 "$data"/../tests/data/databases/v2-partial-blocks.db old.db
expect 0 "${latdb[@]}" runs --db old.db

# The reader fails while the writer is busy, and later chunks are being parsed.
(cat big.csv && echo 1,abc,2 && tail -n 200000 big.csv) >bad.csv
expect 2 "${latdb[@]}" ingest bad.csv

# The writer fails while the reader is busy.
expect 2 bash -c 'ulimit -f 1000; exec "$@"' limited "${latdb[@]}" ingest --db small.db big.csv
echo "threads: $passed passed, 0 failed"
