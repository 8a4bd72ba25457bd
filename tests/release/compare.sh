#!/usr/bin/env bash
# Ingests every fixture with release 1 and with the working tree, and compares the exit status, the
# receipt and the stored rows. A case may differ only if differences.tsv says what was corrected,
# if both refuse it and only their words differ, or if release 1 refuses a format that it lacks.
#
# Usage: tests/release/compare.sh RELEASE_1_LATDB NEW_LATDB [-v]    (-v shows every difference)
set -euo pipefail
old=$(realpath "$1")
new=$(realpath "$2")
verbose=${3:-}
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A line for each case: a file, and perhaps options. The files in limits/ exhaust release 1.
list_cases() {
  find examples tests/data tests/fuzz/seeds/formats -type f ! -path '*/limits/*' ! -name '*.md' | sort
  grep -v '^#' tests/release/options.txt
}

# outcome LATDB FILE OPTION...
outcome() {
  local latdb=$1 status=0
  shift
  rm -f "$work/db"
  "$latdb" --db "$work/db" ingest --run it "$@" 2>&1 || status=$?
  echo "exit $status"
  ((status != 0)) || "$latdb" --db "$work/db" sql --format tsv '
    SELECT source, format, value_field, context, fingerprint FROM sources;
    SELECT name, seq_len, labels, sample_id, ts, wall_us, kernel_us, mem_read, mem_write, failed, extra
      FROM samples ORDER BY name, seq_len, labels, id;
    SELECT * FROM latency_report ORDER BY name, seq_len, labels;
    SELECT * FROM job_report;
    SELECT * FROM profile_summary;
    SELECT * FROM profile_report ORDER BY rank'
}

same=0 new_format=0 intended=0 reworded=0 wrong=0
while read -r case; do
  read -ra words <<<"$case"
  reason=$(case=$case awk -F '\t' '$1 == ENVIRON["case"] { print $2 }' tests/release/differences.tsv)
  outcome "$old" "${words[@]}" >"$work/old"
  outcome "$new" "${words[@]}" >"$work/new"
  if cmp -s "$work/old" "$work/new"; then
    ((++same))
    [[ -z $reason ]] || { echo "$case: listed, but does not differ" && ((++wrong)); }
    continue
  fi
  if [[ -n $reason ]]; then
    ((++intended))
  elif [[ $(tail -q -n 1 "$work/old" "$work/new") == $'exit 2\nexit 2' ]]; then
    reason='refused in other words'
    ((++reworded))
  elif [[ $case == tests/data/@(formats|recorded)/* && $(tail -n 1 "$work/old") == 'exit 2' ]]; then
    reason='a new format'
    ((++new_format))
  else
    ((++wrong))
  fi
  if [[ -z $reason || -n $verbose ]]; then
    echo "$case: ${reason:-differs}"
    diff "$work/old" "$work/new" | grep '^[<>]' | cut -c 1-300 | sed -n '1,12s/^/  /p' || true
  fi
done < <(list_cases)
echo "Beside release 1: $same cases the same, $intended corrected, $new_format in new formats, $reworded refused in other words, $wrong unexplained."
((wrong == 0))
