#!/bin/sh
# Rewrites docs/commands.md from "## Commands" on. Usage: docs/update-commands.sh [LATDB]
set -eu
page=$(dirname "$0")/commands.md
text=$(sed '/^## Commands$/,$d' "$page" && "${1:-build/latdb}" manual)
printf '%s\n' "$text" >"$page"
