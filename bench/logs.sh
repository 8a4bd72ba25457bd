#!/bin/bash
# Ingests an access log with ever new URLs of several kinds, and one with few inside each wrapper.
# Usage: bench/logs.sh [LATDB [LINES]]
set -euo pipefail

latdb=$(realpath "${1:-build/latdb}")
lines=${2:-1000000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LATDB_DB

# requests PATH [STATUS]: PATH is an expression of awk, in which word(n) spells a number in letters.
requests() {
  awk 'function word(n) { return substr("klmnopqrst", n % 10 + 1, 1) (n < 10 ? "" : word(int(n / 10))) }
    BEGIN { for (i = 0; i < '"$lines"'; i++)
      printf "192.0.2.%d - - [01/Mar/2026:%02d:%02d:%02d +0000] \"GET %s HTTP/1.1\" %d 512 \"-\" \"curl/8\" %.3f\n",
        i % 200, i / 360000 % 24, i / 6000 % 60, i / 100 % 60, '"$1, ${2:-200}"', rand() / 10 }'
}

# measure LABEL: prints a row for the best of three ingests of stdin.
measure() {
  local seconds kilobytes
  cat >log
  for _ in 1 2 3; do
    rm -f latency.db*
    /usr/bin/time -a -o measured -f '%e %M' "$latdb" ingest log 2>errors || { cat errors >&2 && exit 1; }
  done
  read -r seconds kilobytes < <(sort -n measured)
  rm measured
  echo "| $1 | $("$latdb" sql --format csv 'SELECT count(*) FROM latency_report' | tail -n 1) |" \
    "$seconds s | $((kilobytes * 1024 / 1000000)) MB |"
}

echo '| Log | Series | Time | Peak |'
echo '|---|--:|--:|--:|'
requests '"/api/" word(i % 100)' >few
measure 'A hundred routes' <few
sed 's/^/2026-03-01T10:00:00.123456789Z stdout F /' few | measure 'The same inside CRI'
sed 's/"/\\"/g; s/.*/{"log":"&\\n","stream":"stdout","time":"2026-03-01T10:00:00.123456789Z"}/' few |
  measure "Inside Docker's JSON"
requests '"/orders/" i' | measure 'A new number in each path'
requests '"/users/" word(i) "/repos"' | measure 'A new name in each'
requests '"/" word(i) ".php"' 404 | measure 'A new 404 in each'
requests '"/" word(i % 10) "/" word(int(i / 10) % 100) "/" word(int(i / 1000) % 100) "/" word(int(i / 100000))' |
  measure 'A tree of paths with no wide place'
