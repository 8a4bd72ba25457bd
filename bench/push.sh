#!/bin/bash
# Pushes samples to two shards on this machine, beside clickhouse-client inserting the same rows,
# and times commands on them. `./dev test` unpacks ClickHouse. A sample takes 200 bytes of $TMPDIR.
# Usage: bench/push.sh [LATDB [SAMPLES]]
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
latdb=$(realpath "${1:-build/latdb}")
samples=${2:-100000000}
work=$(mktemp -d)
trap 'kill -9 $(cat "$work"/nodes/?/pid); sleep 1; rm -rf "$work"' EXIT
cd "$work"
unset LATDB_DB CLICKHOUSE_USER CLICKHOUSE_PASSWORD

"$root/tests/cluster/nodes.sh" configure "$work/nodes"
for node in 1 2; do "$root/tests/cluster/nodes.sh" start "$work/nodes" $node $$; done
libraries=("$root"/build/clickhouse/usr/lib/*-linux-*)
client=(env LD_LIBRARY_PATH="${libraries[0]}" "$root/build/clickhouse/usr/bin/clickhouse-client"
  --host 127.0.0.1 --port "$(<nodes/1/tcp)" --insert_distributed_sync 1)
url() { echo "clickhouse://127.0.0.1:$(<"nodes/$1/http")/$2"; }
for database in packed rows beside; do
  "$latdb" remote init --cluster lat "$(url 1 $database)" "$(url 2 $database)" 2>/dev/null
done

# Merges that are left over would slow what comes next.
settle() {
  while [[ $("${client[@]}" -q "SELECT count() FROM cluster('lat', system, merges)") != 0 ]]; do sleep 1; done
  sync
}

# measure LABEL COMMAND...: prints a row of the table, and leaves $seconds and $megabytes.
measure() {
  local label=$1 kilobytes
  shift
  settle
  /usr/bin/time -o measured -f '%e %M' "$@" >answer 2>errors || { cat errors >&2 && exit 1; }
  read -r seconds kilobytes <measured
  megabytes=$((kilobytes * 1024 / 1000000))
  echo "| $label | $seconds s | $megabytes MB |"
}

misses=()
require() { awk "BEGIN { exit !($1) }" || misses+=("$2"); }

# Log-normal times in 8 series, with a time, a kernel time and a host for each.
awk -v n="$samples" 'BEGIN { print "ts,wall_us,kernel_us,seq_len,host"
  for (i = 0; i < n; i++) {
    wall = int(exp(8 + 2 * (rand() + rand() + rand() - 1.5)))
    printf "%d,%d,%d,%d,h%d\n", 1772323200 + i / 1000, wall, wall / 3, 128 * (1 + i % 8), rand() * 20
  } }' >big.csv
"$latdb" ingest big.csv --db rows.db 2>/dev/null
"$latdb" ingest big.csv --db packed.db --pack 2>/dev/null
rm big.csv

printf '| Work | Time | Peak |\n|---|--:|--:|\n'
pushes=()
for database in packed rows; do
  measure "\`push\` from \`$database.db\`" "$latdb" push --db $database.db "$(url 1 $database)"
  require "$megabytes <= 300" 'a push takes over 300 MB'
  pushes+=("$seconds")
done
for format in RowBinary Native; do
  "${client[@]}" -q "SELECT * FROM rows.latdb_sample_all FORMAT $format" >same.rows
  measure "\`clickhouse-client\`, from a file in \`$format\`" \
    "${client[@]}" -q "INSERT INTO beside.latdb_sample_all FORMAT $format" <same.rows
  for push in "${pushes[@]}"; do require "$push <= 2 * $seconds" "a push is under half the speed of $format"; done
done
rm same.rows

while read -r -a words; do
  measure "\`${words[*]}\`" "$latdb" --db "$(url 1 rows)" "${words[@]}" </dev/null
  [[ ${words[*]} != report ]] || require "$seconds < 1" 'the report takes a second or more'
  "$latdb" --db rows.db "${words[@]}" 2>/dev/null | cmp - answer
done <<'EOF'
report
report --where host=h1 --since 1h
report --by host
report --every 1h
diff big big --base-where host=h1 --head-where host=h2
EOF
measure "\`pull\` of the packed samples" "$latdb" pull --db pulled.db "$(url 1 packed)" big

bytes=$("${client[@]}" -q "SELECT sum(bytes_on_disk) FROM cluster('lat', system, parts) WHERE active AND database = 'rows'")
awk "BEGIN { printf \"\\n%.1f bytes a sample on the shards' disks.\\n\", $bytes / $samples }"
for miss in "${misses[@]}"; do echo "Missed: $miss."; done
((${#misses[@]} == 0))
