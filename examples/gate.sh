#!/bin/sh
# Usage: gate.sh BASE_COMMAND HEAD_COMMAND [DIFF_OPTION...]
# Each command runs its build's benchmark once and prints the results in a format that latdb reads.
set -eu
base=$1 head=$2
shift 2
rounds=${ROUNDS:-10}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for round in $(seq "$rounds"); do
  # Taking turns, and swapping who goes first, lets a drifting machine slow both sides alike.
  if [ $((round % 2)) = 1 ]; then order="base head"; else order="head base"; fi
  for side in $order; do
    if [ "$side" = base ]; then command=$base; else command=$head; fi
    file=$work/$side-$round
    sh -c "$command" >"$file" || exit 2
    # latdb takes the same bytes only once, so blank lines tell equal results apart.
    while grep -qsxF "$(cksum <"$file")" "$work/sums-$side"; do echo >>"$file"; done
    cksum <"$file" >>"$work/sums-$side"
  done
done

latdb ingest --run base --replace "$work"/base-*
latdb ingest --run head --replace "$work"/head-*
kept=$(latdb sql --format tsv "SELECT min(sources) FROM runs WHERE name IN ('base', 'head')" | tail -n 1)
[ "$kept" -ge "$rounds" ] || { echo "gate.sh: only $kept of $rounds executions differ" >&2; exit 2; }
latdb diff base head --gate --format markdown "$@"
