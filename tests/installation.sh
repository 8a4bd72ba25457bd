#!/usr/bin/env bash
# Runs the commands of docs/install.md for a build without Python, into a scratch folder, and uses the result.
# This comes before the tests are built, since that makes whatever `./dev build` might leave out.
set -euo pipefail
cd "$(dirname "$0")/.."
DESTDIR=$(mktemp -d)
export DESTDIR
trap 'rm -rf "$DESTDIR"' EXIT

rm -rf build/share
commands=$(sed -n '/^\.\/dev /p; s/^sudo cmake /cmake /p' docs/install.md)
[[ $(wc -l <<<"$commands") == 2 ]]
bash -e -c "$commands" >/dev/null

latdb=$(find "$DESTDIR" -path '*/bin/latdb')
[[ -s $(find "$DESTDIR" -name latdb.1) ]]
cd "$DESTDIR"
seq 100 | "$latdb" --db test.db ingest - --unit us 2>/dev/null
p99=$("$latdb" --db test.db shell -- -init /dev/null 'SELECT p99_us FROM latency_report')
[[ $p99 == 99 ]]
echo 'The documented installation works.'
