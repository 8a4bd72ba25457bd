#!/bin/sh
# Usage: bench.sh MICROSECONDS
# Prints 200 made-up times near MICROSECONDS. Every third round of a race is disturbed.
awk -v time="$1" -v round="${LATDB_ROUND:-1}" 'BEGIN {
  luck = 1 + round % 4 / 100 + (round % 3 == 0) / 4
  for (i = 1; i <= 200; i++) printf "name=checkout wall_us=%.1f\n", time * luck * (i % 40 ? 1 + i % 9 / 50 : 2)
}'
