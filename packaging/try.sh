#!/usr/bin/env bash
# Runs the README's jobs from each package in build/dist, in a Debian that has no compiler and only
# the libraries of its base system. Needs root, debootstrap, npm and the network.
set -euo pipefail
cd "$(dirname "$0")/.."
system=$PWD/build/try

if [[ ${1:-} != inside ]]; then
  rm -rf "$system"
  debootstrap --variant=minbase bookworm "$system" >/dev/null
  cp -r build/dist README.md "$system"
  cp packaging/try.sh "$system/dist"
  unshare --mount-proc="$system/proc" --pid --fork \
    chroot "$system" /usr/bin/env -i PATH=/usr/sbin:/usr/bin /dist/try.sh inside

  echo '== better-sqlite3'
  mkdir "$system/node"
  cd "$system/node"
  npm install --silent --prefix . better-sqlite3@12 ../dist/*.tgz
  npx latdb ingest node_modules/latdb/share/doc/latdb/examples/run.log 2>/dev/null
  # shellcheck disable=SC2016 # These are Markdown's backticks.
  sed -n '/^```js/,/^```/{/```/!p}' node_modules/latdb/share/doc/latdb/docs/install.md | node - | grep 14552
  echo 'All packages work.'
  exit
fi

# readme_jobs PREFIX PATTERN: the README's commands, but for those that match PATTERN, must print
# each line that it shows.
readme_jobs() (
  PATH=$1/bin:$PATH
  cd "$(mktemp -d)"
  cp -r "$1/share/doc/latdb/examples" .
  awk -v skipped="$2" '/^```/ { is_console = $0 == "```console"; next }
    /^\$ / { is_wanted = $0 !~ skipped; if (is_wanted) print substr($0, 3) >"commands"; next }
    is_console && is_wanted && $0 != "..." { print >"wanted" }' /README.md
  bash commands &>printed || true
  if grep -vxFf printed wanted; then echo 'Those lines are missing from this:' && cat printed && exit 1; fi
  echo "$(wc -l <commands) commands printed their $(wc -l <wanted) lines."
)

add_packages() { DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" &>/dev/null; }

echo '== The archive, with nothing installed'
mkdir /opt/archive
tar -xzf /dist/latdb-*-linux-*.tar.gz -C /opt/archive --strip-components=1
readme_jobs /opt/archive '^. sqlite3'

echo '== The archive and the wheel, with sqlite3 and Python'
add_packages sqlite3 python3-venv
readme_jobs /opt/archive '^$'
python3 -m venv /opt/wheel
/opt/wheel/bin/pip install -q --no-index /dist/*.whl
readme_jobs /opt/wheel '^$'
# shellcheck disable=SC2016 # As above.
(cd /tmp && sed -n '/^```python/,/^```/{/```/!p}' /README.md | /opt/wheel/bin/python - | grep 812.5)

echo '== The Debian package'
add_packages /dist/*.deb
readme_jobs /usr '^$'
