#!/usr/bin/env bash
# Has release 2 fill two shards, and saves their tables and the database that was pushed.
# Usage: make.sh LATDB_OF_RELEASE_2
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
latdb=$(realpath "$1")
work=$(mktemp -d)
trap 'kill -9 $(cat "$work"/?/pid); sleep 1; rm -rf "$work"' EXIT
cd "$work"
"$here/../../cluster/nodes.sh" configure "$work"
for node in 1 2; do "$here/../../cluster/nodes.sh" start "$work" $node $$; done
url=clickhouse://127.0.0.1:$(<1/http)/latdb
"$latdb" remote init --cluster lat "$url" "clickhouse://127.0.0.1:$(<2/http)/latdb"

# As `requests` in the tests.
for first in 1 101; do
  seq $first $((first + 99)) | awk '{ printf "{\"ts\":%d,\"name\":\"op%d\",\"latency_ms\":%d,\"host\":\"h%d\"}\n", 1772323200 + $1, $1 % 3, $1, $1 % 2 }' >>app.log
  "$latdb" ingest --append --run prod app.log
  "$latdb" push "$url"
done
seq 9 | "$latdb" ingest - --unit us --run gone
seq 20 | "$latdb" ingest - --unit us --run small --tag branch=main
printf 'main;work 7\nmain 3\n' | "$latdb" ingest - --run small
"$latdb" budget 'op*' p99=7%
"$latdb" push "$url"
"$latdb" --db "$url" rm gone

ask() { curl -sS --fail-with-body "http://127.0.0.1:$(<"$1/http")/" --data-binary "$2"; }
ask 1 "SELECT create_table_query FROM system.tables WHERE database = 'latdb'
       ORDER BY engine = 'View', engine = 'Distributed', name FORMAT TSVRaw" >"$here/tables.sql"
for node in 1 2; do
  for table in sample piece commit format; do
    ask $node "SELECT * FROM latdb.latdb_$table FORMAT RowBinary" | gzip -n >"$here/$table-$node.gz"
  done
done
gzip -n <latency.db >"$here/pushed.db.gz"
