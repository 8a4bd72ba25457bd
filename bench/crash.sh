#!/bin/bash
# Kills an ingest at random moments, and verifies the database after each.
# Usage: bench/crash.sh [LATDB [ROUNDS [SEED]]]
set -euo pipefail

latdb=$(realpath "${1:-build/latdb}")
rounds=${2:-100}
RANDOM=${3:-1}
samples=600000

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir db
export LATDB_DB=db/latency.db

fail() {
  echo "round $round, killed after $delay s: $*" >&2
  exit 1
}

awk -v n=$samples 'BEGIN { print "seq_len,wall_us"; for (i = 1; i <= n; i++) print i % 8 "," i }' >new.csv
head -n 100001 new.csv >old.csv
old="old|100000|5000050000"
new="$samples|$((samples * (samples + 1) / 2))"
"$latdb" ingest old.csv --db before.db 2>/dev/null

cp before.db $LATDB_DB
start=$(date +%s%N)
"$latdb" ingest new.csv 2>/dev/null
# A fifth longer than an ingest, so that some kills fall around the commit.
span_us=$((($(date +%s%N) - start) * 12 / 10000))

whole=0 absent=0 journals=0
for ((round = 1; round <= rounds; round++)); do
  cp before.db $LATDB_DB
  # Every other ingest replaces the old run, and so also overwrites pages that hold data.
  if ((round % 2)); then
    options=() finished="new|$new"$'\n'$old
  else
    options=(--run old --replace) finished="old|$new"
  fi
  delay_us=$((1 + RANDOM * span_us / 32768))
  delay=$(printf '%d.%06d' $((delay_us / 1000000)) $((delay_us % 1000000)))
  timeout --foreground -s KILL "$delay" "$latdb" ingest new.csv "${options[@]}" 2>/dev/null || true
  if [[ -e $LATDB_DB-journal ]]; then journals=$((journals + 1)); fi

  "$latdb" report old >/dev/null || fail "the next command failed"
  [[ $(ls db) == latency.db ]] || fail "more than one file is left"
  [[ $(sqlite3 $LATDB_DB 'PRAGMA integrity_check') == ok ]] || fail "integrity_check failed"
  "$latdb" check >/dev/null || fail "latdb check failed"
  case $(sqlite3 $LATDB_DB 'SELECT run, count(*), sum(wall_us) FROM samples GROUP BY run') in
    "$finished") whole=$((whole + 1)) ;;
    "$old") absent=$((absent + 1)) ;;
    *) fail "a run is there in part" ;;
  esac
done
echo "$rounds rounds: $whole whole, $absent absent, none in part; $journals kills left a journal to undo"
