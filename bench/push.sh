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

# time_once FILE COMMAND...: adds its seconds and kilobytes to FILE.
time_once() {
  settle
  /usr/bin/time -a -o "$1" -f '%e %M' "${@:2}" </dev/null >answer 2>errors || { cat errors answer >&2 && exit 1; }
}

# show_fastest LABEL FILE: prints a row, and leaves $seconds and $megabytes.
show_fastest() {
  local kilobytes
  read -r seconds kilobytes < <(sort -n "$2")
  megabytes=$((kilobytes * 1024 / 1000000))
  echo "| $1 | $seconds s | $megabytes MB |"
}

# measure LABEL COMMAND...
measure() {
  rm -f measured
  for _ in 1 2 3; do time_once measured "${@:2}"; done
  show_fastest "$1" measured
}
by_hand() { measure "$1" "${curl[@]}" "http://127.0.0.1:$(<nodes/1/http)/" --data-binary "$2 FORMAT RowBinary"; }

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

# push PROGRAM DATABASE: into new tables.
push() {
  [[ -e $2.db ]] || "$1" ingest big.csv --db "$2.db" --pack 2>/dev/null
  for node in 1 2; do ask $node "DROP DATABASE IF EXISTS $2 SYNC"; done
  "$1" remote init --cluster lat "$(url 1 "$2")" "$(url 2 "$2")" 2>/dev/null
  time_once "$2.pushes" "$1" push --db "$2.db" "$(url 1 "$2")"
}

# show_push LABEL DATABASE: also leaves $bytes.
show_push() {
  show_fastest "$1" "$2.pushes"
  settle
  bytes=$(ask 1 "SELECT round(sum(bytes_on_disk) / $requests, 1) FROM cluster('lat', system, parts) WHERE active AND database = '$2'")
  echo "| Then on the shards' disks | $bytes bytes a request | |"
}

# In turns, since a machine's speed drifts.
for _ in 1 2 3; do
  [[ -z $other ]] || push "$other" other
  push "$latdb" big
done

printf '| Work | Time | Peak |\n|---|--:|--:|\n'
other_seconds=1e9
if [[ -n $other ]]; then
  show_push "The other \`push\`" other
  other_seconds=$seconds
  measure "Its \`report --by host\`" "$other" --db "$(url 1 other)" report --by host
fi
show_push "\`push\`" big
require "$seconds <= $other_seconds" 'the push is slower than the other'
require "$megabytes <= 300" 'a push takes over 300 MB'
require "$bytes <= 30" 'a request takes over 30 bytes'

for node in 1 2; do
  ask $node "CREATE TABLE big.typed ENGINE = MergeTree ORDER BY (name, ts) AS SELECT toLowCardinality(name) AS name, ts, wall_us,
    toLowCardinality(JSONExtractString(extra, 'host')) AS host FROM big.latdb_sample"
done

# same WORDS...: measures the command on the cluster, and compares it with the file.
same() {
  measure "\`$*\`" "$latdb" --db "$(url 1 big)" "$@"
  "$latdb" --db big.db "$@" 2>/dev/null | cmp - answer
}

# beside KEY TYPED_KEY WORDS...
beside() {
  same "${@:3}"
  local own=$seconds
  by_hand 'By hand: the count of each value' "SELECT $1, wall_us, count() FROM big.latdb_sample_all WHERE run = 'big' GROUP BY ALL"
  require "$own <= 2 * $seconds" "${*:3} takes over twice the count by hand"
  by_hand "By hand: \`quantilesExact\` on typed columns" "SELECT $2, quantilesExact(0.5, 0.95, 0.99)(wall_us) FROM cluster('lat', big, typed) GROUP BY ALL"
}

same report
beside "visitParamExtractRaw(extra, 'host')" host report --by host
beside 'name, intDiv(toUInt32(ts), 3600)' 'name, intDiv(toUInt32(ts), 3600)' report --every 1h
same report --where host=h01 --since 1h
same report --by customer
same report --metric db_ms
same report --where 'request_id=ab*'
same diff big big --base-where host=h01 --head-where host=h02
same export --since 10m
measure "\`slowest\`" "$latdb" --db "$(url 1 big)" slowest
measure "\`explain --since 1h\`" "$latdb" --db "$(url 1 big)" explain --since 1h
measure "\`explain\`" "$latdb" --db "$(url 1 big)" explain
time_once pulled "$latdb" pull --db pulled.db "$(url 1 big)" big
show_fastest "\`pull\`, once" pulled

for miss in "${misses[@]}"; do echo "Missed: $miss."; done
((${#misses[@]} == 0))
