// The packages, made from this build. packaging/try.sh tries the portable ones, which take too long
// to build here.

#include <doctest/doctest.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE("each package gives the program and the extension") {
  const Sandbox box;
  box.ok(R"sh(mkdir dist unpacked; python3 -B "$ROOT/packaging/packages.py" "$(dirname "$LIB")" dist
    python3 -m pip install -q --no-index --target site dist/*.whl
    tar -xzf dist/latdb-*-linux-*.tar.gz -C unpacked --strip-components=1
    npm install --silent --offline --no-audit --cache cache --prefix . ./dist/*.tgz)sh");
  CHECK(box.ok(R"sh(for program in site/bin unpacked/bin node_modules/.bin; do
      sqlite3 :memory: ".load $($program/latdb extension-path)" 'SELECT percentile(value, 0.99) FROM generate_series(1, 100)'
    done)sh") == "99\n99\n99\n");

  CHECK(box.ok(R"sh(node --input-type=module -e "import { load, getLoadablePath } from 'latdb';
      load({ loadExtension: path => console.log(path === getLoadablePath()) }); console.log(getLoadablePath())" |
      { read -r is_same; read -r path; echo $is_same; sqlite3 :memory: ".load $path" 'SELECT stddev_pop(1)'; })sh") ==
        "true\n0.0\n");

  const Outcome python =
      box.run(R"sh(PYTHONPATH=site python3 -B "$ROOT/tests/python/binding_test.py")sh");
  CHECK_MESSAGE(python.status == 0, python.err);
}
