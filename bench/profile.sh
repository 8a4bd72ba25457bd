#!/usr/bin/env bash
# Ingests a pprof profile of 200,000 distinct stacks, 50 deep, and times its report beside
# `go tool pprof -top`, as whole processes.
#
#   bench/profile.sh [make | latdb | pprof]
#
# LATDB is the program (build/latdb), STACKS another number of stacks, and BENCH_DIR a folder in
# which to keep the data. Needs GNU time, and go for the comparison.
set -euo pipefail
export LC_ALL=C

latdb=${LATDB:-$(dirname "$0")/../build/latdb}
stacks=${STACKS:-200000}
part=${1:-all}
if [[ ! $part =~ ^(all|make|latdb|pprof)$ ]]; then
  echo "usage: $0 [make | latdb | pprof]" >&2
  exit 2
fi
folder=${BENCH_DIR:-$(mktemp -d)}
[[ -n ${BENCH_DIR:-} ]] || trap 'rm -r "$folder"' EXIT
mkdir -p "$folder"
profile=$folder/stacks-$stacks.pb.gz

# Each stack is a random walk over 10,000 functions, each of which calls eight others.
write_profile() {
  # The strings "", "cpu" and "nanoseconds", and the sample type. Not every awk can print a zero.
  printf '\x32\x00\x32\x03cpu\x32\x0bnanoseconds\x0a\x04\x08\x01\x10\x02'
  awk -v stacks="$stacks" '
    function varint(n) { return n < 128 ? sprintf("%c", n) : sprintf("%c", 128 + n % 128) varint(int(n / 128)) }
    function integer(field, n) { return varint(field * 8) varint(n) }
    function bytes(field, text) { return varint(field * 8 + 2) varint(length(text)) text }
    function below(n) { seed = seed * 16807 % 2147483647; return seed % n }
    BEGIN {
      seed = 1
      for (f = 1; f <= 10000; f++) {
        id[f] = varint(f)
        for (c = 0; c < 8; c++) callee[f * 8 + c] = 1 + below(10000)
        printf "%s", bytes(6, "example.com/service/package" f % 97 ".Function" f)
        printf "%s", bytes(5, integer(1, f) integer(2, f + 2))
        printf "%s", bytes(4, integer(1, f) bytes(4, integer(1, f)))
      }
      for (s = 0; s < stacks; s++) {
        locations = id[f = 1]
        for (depth = 1; depth < 50; depth++) locations = id[f = callee[f * 8 + below(8)]] locations
        printf "%s", bytes(2, bytes(1, locations) integer(2, (1 + below(20)) * 10000000))
      }
    }'
}

# measure LABEL COMMAND...: leaves the command's output in $folder/out.
measure() {
  local label=$1
  shift
  command time -o "$folder/time" -f '%e %M' "$@" >"$folder/out" 2>&1 || {
    cat "$folder/out" >&2
    exit 2
  }
  awk -v label="$label" '{ printf "%-28s %6.2f s %6d MB\n", label, $1, $2 / 1000 }' "$folder/time"
}

if [[ ! -f $profile ]]; then
  write_profile | gzip -1 >"$profile.part"
  mv "$profile.part" "$profile"
fi

if [[ $part == all || $part == latdb ]]; then
  export LATDB_DB=$folder/profile.db
  rm -f "$LATDB_DB"
  measure 'latdb ingest' "$latdb" ingest "$profile"
  head -n 1 "$folder/out"
  measure 'latdb profile report FILE' "$latdb" profile report "$profile"
  measure 'latdb profile report' "$latdb" profile report
  sed -n 3,6p "$folder/out"
fi

if [[ $part == all || $part == pprof ]]; then
  if ! command -v go >/dev/null; then
    echo 'go is not on PATH, so pprof was not timed' >&2
    exit
  fi
  # Recent releases of Go compile the tool on its first use.
  go tool -n pprof >/dev/null
  measure 'go tool pprof -top' go tool pprof -top "$profile"
  grep -A 3 'flat%' "$folder/out"
fi
