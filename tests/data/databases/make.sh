#!/bin/sh
# Writes vN.db and its variants beside this script, N being the format version of the program.
# Usage: tests/data/databases/make.sh [LATDB]
set -eu
latdb=$(realpath "${1:-build/latdb}")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LATDB_DB=latency.db

keep() { mv latency.db "$here/v$(sqlite3 latency.db 'PRAGMA user_version')$1.db"; }

seq 1 150 >first.txt
seq 151 200 >second.txt
cat >head.jsonl <<'END'
{"name":"get","seq_len":128,"latency_ms":1,"user":"al"}
{"name":"get","seq_len":128,"latency_ms":2.0005,"user":"bo"}
{"name":"get","seq_len":128,"latency_ms":1.5}
{"name":"get","seq_len":128,"latency_ms":null,"failed":true}
END
printf 'main;parse 30\nmain;write 10\n' >head.folded

"$latdb" ingest first.txt second.txt --unit us --run base --tag commit=3f2a --at 2026-03-01
"$latdb" ingest head.jsonl head.folded --run head --at 2026-03-02
"$latdb" budget get p99=20%
keep ''

# Request i comes i seconds into the hour, takes i ms, and fails if i is a multiple of 50.
requests() {
  seq "$1" "$2" | awk '{ printf "ts=%d name=get latency_ms=%d host=web%d status=%d\n",
    1772355600 + $1, $1, $1 % 2, $1 % 50 ? 200 : 503 }'
}
requests 1 300 >packed.log
"$latdb" ingest packed.log --pack --at 2026-03-01

requests 1 100 >app.log
"$latdb" ingest --append --run appended app.log --at 2026-03-02
requests 101 200 >>app.log
mv app.log app.log.1
requests 201 300 >app.log
"$latdb" ingest --append --run appended app.log.1 app.log

# shellcheck disable=SC2016 # The race's own shell expands the round.
times='seq $((FROM + LATDB_ROUND)) $((FROM + LATDB_ROUND + 20))'
"$latdb" race "FROM=1000; $times" "FROM=1200; $times" --unit us --name raced \
  --base-run raced-base --head-run raced-head

# A history that got half as slow again in its last three runs.
for night in $(seq 10 33); do
  echo "name=nightly wall_us=$((night > 30 ? 150 : 100))" |
    "$latdb" ingest - --run "night-$night" --tag kind=nightly --at "$((1780000000 + night))"
done
"$latdb" budget 'r*' p50=8% slow=50%
"$latdb" budget get p99=250ms
keep -full

# Only version 2 left a field out of its blocks.
seq 2000 | sed 's/.*/wall_us=& request=r&/' | "$latdb" ingest - --run requests
[ "$(sqlite3 latency.db 'PRAGMA user_version')" != 2 ] || keep -partial-blocks
