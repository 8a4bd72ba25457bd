#!/usr/bin/env bash
# Keeps the machine busy, and counts how often `latdb race` and `latdb bisect` find planted changes.
#
#   bench/load/races.sh [PART...]
#
# The parts are gzip, sort, sqlite3, suite and bisect, which run if none is named, and tree,
# in which a duet gains little. LATDB is the program (build/latdb). RACES is the number
# for each change (20; a duet of unchanged programs gets 50), CHANGES the percentages of added
# work, and OPTIONS takes the place of a part's options. BURSTY processes (4) make the load, and
# JOBS races (3) run at once. Needs g++, git, perf and Google Benchmark.
set -euo pipefail
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
latdb=$(realpath "${LATDB:-$here/../../build/latdb}")
races=${RACES:-20}
folder=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$folder"' EXIT
cd "$folder"

# Works for up to 0.9 s, and rests for up to 0.5 s. The work strains the core, the caches or memory.
burst() {
  local work=('sha256sum /dev/zero' 'gzip -c /dev/urandom' 'dd if=/dev/zero of=/dev/null bs=32M' 'xz -1 -c /dev/urandom')
  trap exit TERM
  while :; do
    # shellcheck disable=SC2086 # The command has several words.
    timeout "0.$((RANDOM % 9))5" ${work[RANDOM % 4]} >/dev/null 2>&1 || true
    sleep "0.$((RANDOM % 5))5"
  done
}

# lines COUNT
lines() {
  awk -v count="$1" 'BEGIN { srand(1); while (count-- > 0) printf "%09d GET /item/%d %d\n", rand() * 1e9, rand() * 5000, rand() * 900 }'
}

# command_for PART PERCENT SIDE: prints the command that does so much work, and makes its input.
command_for() {
  local input=$1-$2.$3 suite="WORK_PCT=$2 ./suite --benchmark_format=json --benchmark_min_time=0.02"
  case $1 in
    gzip) lines $((500 * $2)) >"$input" && echo "gzip -c $input" ;;
    sort) lines $((1500 * $2)) >"$input" && echo "sort --parallel=1 $input" ;;
    sqlite3)
      echo "SELECT count(DISTINCT value * 7919 % 10007), max(printf('%x', value)) FROM generate_series(1, $((1600 * $2)));" >"$input"
      echo "sqlite3 <$input"
      ;;
    suite) echo "$suite" ;;
    tree) echo "$suite --benchmark_filter=tree" ;;
  esac
}

# trial NUMBER COMMAND...: prints its exit status and seconds, and leaves its output in NUMBER.out.
trial() {
  local number=$1 start=$EPOCHREALTIME status=0
  shift
  "$@" --db "$folder/$number.db" >"$folder/$number.out" 2>"$folder/$number.err" || status=$?
  rm -f "$folder/$number.db"
  echo "$status $start $EPOCHREALTIME $(cut -d ' ' -f 1 /proc/loadavg)"
}
export -f trial
export folder

# trials COUNT COMMAND...: prints how many exited with 1 and with 2, the mean seconds, and the load.
trials() {
  local count=$1
  shift
  rm -f "$folder"/*.out
  seq "$count" | xargs -P "${JOBS:-3}" -I NUMBER bash -c 'trial "$@"' trial NUMBER "$@" |
    awk '{ ++status[$1]; seconds += $3 - $2; load += $4 }
      END { printf "%5d %7d %9d %8.1f %5.1f", NR, status[1], status[2], seconds / NR, load / NR }'
}

race_part() {
  local part=$1 options='--time --duet --budget p50=1%' changes='0 1 2 5' change count
  [[ $part != suite ]] || options='' changes='0 8'
  [[ $part != tree ]] || options='--duet --budget p50=1%'
  [[ $part != suite && $part != tree ]] || g++ -std=c++20 -O2 -o suite "$here/suite.cpp" -lbenchmark
  for change in ${CHANGES:-$changes}; do
    count=$races
    [[ $change != 0 || $options != --time* ]] || count=$((races * 5 / 2))
    printf '%-8s %+5d%% ' "$part" "$change"
    # shellcheck disable=SC2086 # There are several options.
    trials "$count" "$latdb" race --gate --by-stat --format tsv ${OPTIONS-$options} \
      "$(command_for "$part" 100 base)" "$(command_for "$part" $((100 + change)) head)"
    cat ./*.out | awk -F '\t' '$6 ~ /p50$/ && $13 != "" { ++rows[$6]; failed[$6] += $13 == "regressed"; change[$6] += $9 }
      END { for (stat in rows) printf "  %s %+.1f%%, %d of %d regressed", stat, change[stat] / rows[stat], failed[stat], rows[stat]; print "" }'
  done
}

# Commit 11 adds 8% to every request, 16 does not build, and 25 triples the time of 3% of them.
make_history() {
  local number
  git init --quiet
  cp "$here/service.cpp" .
  for number in $(seq 32); do
    echo "// $number" >>service.cpp
    case $number in
      11) sed -i 's/checksum_steps = 10000/checksum_steps = 13200/' service.cpp ;;
      16) echo 'broken' >>service.cpp ;;
      17) sed -i '/^broken$/d' service.cpp ;;
      25) sed -i 's/eviction_steps = 0/eviction_steps = 86400/' service.cpp ;;
    esac
    git add service.cpp
    git -c user.name=bench -c user.email=bench@example.invalid commit --quiet -m "Commit $number"
  done
}

# Right means just those two commits, with the right function first for the step.
bisect_part() (
  mkdir history
  cd history
  make_history
  printf '%-15s ' bisect
  # shellcheck disable=SC2086 # There may be several options.
  trials $((races / 2)) "$latdb" bisect HEAD~31 HEAD --build 'g++ -O2 -o service service.cpp' ./service \
    --gate --profile --format tsv ${OPTIONS-}
  awk -F '\t' 'FNR > 1 && $2 == "Commit 11" && $15 ~ /^[^;]*checksum/ { step[FILENAME] = 1 }
    FNR > 1 && $2 == "Commit 25" { tail[FILENAME] = 1; if ($15 ~ /^[^;]*evict/) evict[FILENAME] = 1 }
    FNR > 1 && $2 != "Commit 11" && $2 != "Commit 25" { wrong[FILENAME] = 1 }
    END { for (file in step) { right += file in tail && !(file in wrong); named += file in evict }
      printf "  %d right; %d also name the function of the tail\n", right, named }' "$folder"/*.out
)

for _ in $(seq "${BURSTY:-4}"); do burst & done
(($# > 0)) || set -- gzip sort sqlite3 suite bisect
echo 'part     change races  failed  unjudged  seconds  load'
for part; do
  if [[ $part == bisect ]]; then bisect_part; else race_part "$part"; fi
done
