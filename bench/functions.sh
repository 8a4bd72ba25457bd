#!/usr/bin/env bash
# Times latdb's percentile and sliding median beside SQLite's own, as whole processes.
#
#   bench/functions.sh [percentile | window]
#
# Uses the sqlite3 that LATDB_NEWEST_SQLITE names, or else the one on PATH. Where that has no
# percentile() of its own, only latdb is timed. LATDB_LIB is the library (build/latdb.so), RUNS the
# number of runs whose median is shown (3), and BENCH_DIR a folder in which to keep the data.
set -euo pipefail
export LC_ALL=C

sqlite=${LATDB_NEWEST_SQLITE:-sqlite3}
library=${LATDB_LIB:-$(dirname "$0")/../build/latdb.so}
runs=${RUNS:-3}
part=${1:-all}
if [[ ! $part =~ ^(all|percentile|window)$ ]]; then
  echo "usage: $0 [percentile | window]" >&2
  exit 2
fi
if [[ ! -f $library ]]; then
  echo "$library is missing: build latdb first" >&2
  exit 2
fi
folder=${BENCH_DIR:-$(mktemp -d)}
[[ -n ${BENCH_DIR:-} ]] || trap 'rm -r "$folder"' EXIT
mkdir -p "$folder"
database=$folder/functions.db

sql() { "$sqlite" -init /dev/null -batch -bail "$database" "$@"; }

# fill TABLE ROWS EXPRESSION
fill() {
  sql "CREATE TABLE IF NOT EXISTS $1 AS SELECT $3 AS x FROM generate_series(1, $2)"
}

# measure ARGUMENT...: sets `seconds` to the median time, and `answer`.
measure() {
  local times=() run start
  for ((run = 0; run < runs; run++)); do
    start=$EPOCHREALTIME
    answer=$(sql "$@")
    times+=("$(awk -v a="$start" -v b="$EPOCHREALTIME" 'BEGIN { print b - a }')")
  done
  seconds=$(printf '%s\n' "${times[@]}" | sort -g | sed -n "$(((runs + 1) / 2))p")
}

# compare LABEL LATDB_QUERY SQLITE_QUERY: both queries must give the same answer.
compare() {
  measure ".load '$library'" "$2"
  local own_seconds=$seconds own_answer=$answer
  if [[ $has_percentile == 0 ]]; then
    printf '%-34s %7.2f s\n' "$1" "$own_seconds"
    return
  fi
  measure "$3"
  if [[ $answer != "$own_answer" ]]; then
    echo "$1: latdb answers $own_answer and SQLite $answer" >&2
    exit 1
  fi
  awk -v label="$1" -v own="$own_seconds" -v other="$seconds" \
    'BEGIN { printf "%-34s %7.2f s %7.2f s %6.1fx\n", label, own, other, other / own }'
}

has_percentile=$(sql "SELECT count(*) FROM pragma_function_list WHERE name = 'percentile'")
printf '%-34s %9s %9s %7s\n' "SQLite $(sql 'SELECT sqlite_version()')" latdb SQLite ratio
scattered='abs(random() % 1000000)'

if [[ $part != window ]]; then
  fill random 10000000 "$scattered"
  fill sorted 10000000 value
  fill reversed 10000000 '10000000 - value'
  fill equal 10000000 500000
  measure 'SELECT count(x) FROM random'
  printf '%-34s %9s %7.2f s\n' 'count(x), 10M rows' '' "$seconds"
  for table in random sorted reversed equal; do
    # SQLite's percentile interpolates, and takes p from 0 to 100.
    compare "p99 of 10M rows, $table" \
      "SELECT round(percentile_cont(x, 0.99), 3) FROM $table" \
      "SELECT round(percentile(x, 99), 3) FROM $table"
  done
fi

if [[ $part != percentile ]]; then
  fill stream 1000000 "$scattered"
  query='SELECT sum(m) FROM (SELECT median(x) OVER (ROWS 99999 PRECEDING) AS m FROM stream)'
  compare 'median of 1M frames of 100k rows' "$query" "$query"
fi
