#!/bin/sh
# Writes vN.db beside this script, N being the format version of the program.
# Usage: tests/data/databases/make.sh [LATDB]
set -eu
latdb=$(realpath "${1:-build/latdb}")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export LATDB_DB=latency.db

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
cp latency.db "$here/v$(sqlite3 latency.db 'PRAGMA user_version').db"
