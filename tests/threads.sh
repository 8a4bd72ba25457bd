#!/usr/bin/env bash
# usage: tests/threads.sh LATDB
# Takes the threads of ingest through each way that they can end, and runs those of a slice, an
# explanation, an append and a pack. Meant for a ThreadSanitizer build, which exits with 66 on a race.
set -euo pipefail
latdb=("$(realpath "$1")")
# ThreadSanitizer needs less address randomisation than recent kernels apply.
if setarch -R true 2>/dev/null; then latdb=(setarch -R "${latdb[@]}"); fi
data=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LATDB_DB

expect() {
  local wanted=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  if ((status != wanted)) || grep -q ThreadSanitizer err; then
    echo "exit status $status, not $wanted: $*" >&2
    cat err >&2
    exit 1
  fi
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

# The reader fails while the writer is busy.
(cat big.csv && echo 1,abc,2) >bad.csv
expect 2 "${latdb[@]}" ingest bad.csv

# The writer fails while the reader is busy.
expect 2 bash -c 'ulimit -f 1000; exec "$@"' limited "${latdb[@]}" ingest --db small.db big.csv
echo 'threads: 9 passed, 0 failed'
