#!/bin/bash
# Pushes a day of requests to two shards on this machine, and times commands on them beside the same
# questions written by hand. `./dev test` sets up ClickHouse. A request takes 400 bytes of $TMPDIR.
# Usage: bench/push.sh [LATDB [REQUESTS [OTHER_LATDB]]]. The push of the other, if any, is timed too.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
latdb=$(realpath "${1:-build/latdb}")
requests=${2:-10000000}
other=${3:+$(realpath "$3")}
work=$(mktemp -d)
trap 'kill -9 $(cat "$work"/nodes/?/pid); sleep 1; rm -rf "$work"' EXIT
cd "$work"
unset LATDB_DB CLICKHOUSE_USER CLICKHOUSE_PASSWORD

"$root/tests/cluster/nodes.sh" configure "$work/nodes"
for node in 1 2; do "$root/tests/cluster/nodes.sh" start "$work/nodes" $node $$; done
url() { echo "clickhouse://127.0.0.1:$(<"nodes/$1/http")/$2"; }
curl=(curl -sS --fail-with-body --noproxy '*')
ask() { "${curl[@]}" "http://127.0.0.1:$(<"nodes/$1/http")/" --data-binary "$2"; }

# Merges that are left over would slow what comes next.
settle() {
  while [[ $(ask 1 "SELECT count() FROM cluster('lat', system, merges)") != 0 ]]; do sleep 0.5; done
  sync
}

# measure LABEL TIMES COMMAND...: prints a row for the fastest, and leaves $seconds and $megabytes.
measure() {
  local label=$1 times=$2 kilobytes
  shift 2
  settle
  rm -f measured
  for _ in $(seq "$times"); do
    /usr/bin/time -a -o measured -f '%e %M' "$@" </dev/null >answer 2>errors || { cat errors answer >&2 && exit 1; }
  done
  read -r seconds kilobytes < <(sort -n measured)
  megabytes=$((kilobytes * 1024 / 1000000))
  echo "| $label | $seconds s | $megabytes MB |"
}
by_hand() { measure "$1" 3 "${curl[@]}" "http://127.0.0.1:$(<nodes/1/http)/" --data-binary "$2 FORMAT RowBinary"; }

misses=()
require() { awk "BEGIN { exit !($1) }" || misses+=("$2"); }

# Log-normal times on 5 routes, from 12 hosts and 400 customers, each with a random id.
awk -v n="$requests" 'BEGIN { print "ts,route,status,latency_ms,db_ms,host,customer,region,request_id"
  split("/login /search /users /orders /items", routes); split("eu us ap", regions)
  for (i = 0; i < n; i++) {
    route = int(rand() * 5); ms = exp(2.5 + 1.2 * (rand() + rand() + rand() - 1.5)) * (2 + route) / 2
    printf "%.3f,%s,%d,%.3f,%.3f,h%02d,c%03d,%s,%04x%06x%06x\n", 1772323200 + i * 86400 / n, routes[route + 1],
      rand() < 0.01 ? 503 : 200, ms, ms * (0.1 + 0.6 * rand()), rand() * 12, rand() * 400, regions[int(rand() * 3) + 1],
      rand() * 65536, rand() * 16777216, rand() * 16777216
  } }' >big.csv

# push LABEL PROGRAM DATABASE
push() {
  "$2" ingest big.csv --db "$3.db" --pack 2>/dev/null
  "$2" remote init --cluster lat "$(url 1 "$3")" "$(url 2 "$3")" 2>/dev/null
  measure "$1" 1 "$2" push --db "$3.db" "$(url 1 "$3")"
  settle
  bytes=$(ask 1 "SELECT round(sum(bytes_on_disk) / $requests, 1) FROM cluster('lat', system, parts) WHERE active AND database = '$3'")
  echo "| Then on the shards' disks | $bytes bytes a request | |"
}

printf '| Work | Time | Peak |\n|---|--:|--:|\n'
other_seconds=1e9
if [[ -n $other ]]; then
  push "The other \`push\`" "$other" other
  other_seconds=$seconds
  measure "Its \`report --by host\`" 1 "$other" --db "$(url 1 other)" report --by host
fi
push "\`push\`" "$latdb" big
require "$seconds <= $other_seconds" 'the push is slower than the other'
require "$megabytes <= 300" 'a push takes over 300 MB'
require "$bytes <= 30" 'a request takes over 30 bytes'

for node in 1 2; do
  ask $node "CREATE TABLE big.typed ENGINE = MergeTree ORDER BY (name, ts) AS SELECT toLowCardinality(name) AS name, ts, wall_us,
    toLowCardinality(JSONExtractString(extra, 'host')) AS host FROM big.latdb_sample"
done

# same TIMES WORDS...: measures the command on the cluster, and compares it with the file.
same() {
  measure "\`${*:2}\`" "$1" "$latdb" --db "$(url 1 big)" "${@:2}"
  "$latdb" --db big.db "${@:2}" 2>/dev/null | cmp - answer
}

# beside KEY TYPED_KEY WORDS...
beside() {
  same 3 "${@:3}"
  local own=$seconds
  by_hand 'By hand: the count of each value' "SELECT $1, wall_us, count() FROM big.latdb_sample_all WHERE run = 'big' GROUP BY ALL"
  require "$own <= 2 * $seconds" "${*:3} takes over twice the count by hand"
  by_hand "By hand: \`quantilesExact\` on typed columns" "SELECT $2, quantilesExact(0.5, 0.95, 0.99)(wall_us) FROM cluster('lat', big, typed) GROUP BY ALL"
}

same 3 report
beside "visitParamExtractRaw(extra, 'host')" host report --by host
beside 'name, intDiv(toUInt32(ts), 3600)' 'name, intDiv(toUInt32(ts), 3600)' report --every 1h
same 1 report --where host=h01 --since 1h
same 1 report --by customer
same 1 report --metric db_ms
same 1 report --where 'request_id=ab*'
same 1 diff big big --base-where host=h01 --head-where host=h02
same 1 export --since 10m
measure "\`slowest\`" 1 "$latdb" --db "$(url 1 big)" slowest
measure "\`explain --since 1h\`" 1 "$latdb" --db "$(url 1 big)" explain --since 1h
measure "\`explain\`" 1 "$latdb" --db "$(url 1 big)" explain
measure "\`pull\`" 1 "$latdb" pull --db pulled.db "$(url 1 big)" big

for miss in "${misses[@]}"; do echo "Missed: $miss."; done
((${#misses[@]} == 0))
