#!/bin/sh
# Usage: gate.sh BASE_COMMAND HEAD_COMMAND [DIFF_OPTION...]
# Each command runs its build's benchmark once and prints the results in a format that latdb reads.
set -eu
base=$1 head=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for round in $(seq "${ROUNDS:-10}"); do
  # Taking turns, and swapping who goes first, lets a drifting machine slow both sides alike.
  if [ $((round % 2)) = 1 ]; then order="base head"; else order="head base"; fi
  for side in $order; do
    if [ "$side" = base ]; then command=$base; else command=$head; fi
    sh -c "$command" >"$work/$side-$round" || exit 2
  done
done

latdb ingest --run base --replace "$work"/base-*
latdb ingest --run head --replace "$work"/head-*
latdb diff base head --gate --format markdown "$@"
