// Installation, and what is generated from the commands' declarations.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

TEST_CASE("an installation works from another place, and finds its own library") {
  const Sandbox box;
  box.ok(R"sh(cmake --install "$(dirname "$LIB")" --prefix "$PWD/first"; mv first 'my "place"')sh");
  CHECK(box.ok(R"sh(PATH=$PWD/'my "place"'/bin:$PATH
      seq 100 | latdb ingest - --unit us
      latdb extension-path | grep -c 'place"/lib.*/latdb/latdb.so$'
      latdb shell -- -init /dev/null 'SELECT p99_us FROM latency_report'
      cd my*/share; find man bash-completion zsh fish -type f -size +1 | sort)sh") ==
        "1\n99\nbash-completion/completions/latdb\nfish/vendor_completions.d/latdb.fish\n"
        "man/man1/latdb.1\nzsh/site-functions/_latdb\n");
}

TEST_CASE("an installation has the whole manual, and every file that its examples use") {
  const Sandbox box;
  box.ok(R"sh(cmake --install "$(dirname "$LIB")" --prefix "$PWD/prefix")sh");
  CHECK(box.run(R"sh(for part in README.md docs examples; do
      diff -rq "$ROOT/$part" "prefix/share/doc/latdb/$part" 2>&1; done)sh")
            .out == "");
}

TEST_CASE("every link in the installed manual leads to an installed file, and to a heading of it") {
  const Sandbox box;
  CHECK(box.ok(R"sh(cmake --install "$(dirname "$LIB")" --prefix "$PWD/prefix" >/dev/null
      find prefix -name '*.md' | while read -r page; do
        grep -oP '\]\(\K(?!https?:|%s)[^)]+' "$page" | tee -a links | while IFS='#' read -r file anchor; do
          target=$(dirname "$page")/${file:-$(basename "$page")}
          [ -f "$target" ] && { [ -z "$anchor" ] || sed -n 's/^#\+ //p' "$target" | tr -cd '[:alnum:] \n_-' |
            tr 'A-Z ' a-z- | grep -x -e "$anchor" >/dev/null; } || echo "$page: $file#$anchor"
        done || true
      done)sh") == "");
  CHECK_CONTAINS(box.read("links"), "gate.md#budgets\n");
}

TEST_CASE("docs/ has every command and option") {
  const Sandbox box;
  box.ok(R"sh(latdb manual > manual; cat "$ROOT"/docs/*.md > docs
    sed -n 's/^### //p' manual > commands; grep '^| `-' manual | grep -oE -- '--[a-z-]+' | sort -u > options)sh");
  CHECK_CONTAINS(box.read("commands"), "remote init\n");
  CHECK_CONTAINS(box.read("options"), "--fail-fast\n");
  CHECK(
      box.ok(
          R"sh(while read -r name; do grep -qF "\`$name\`" "$ROOT/docs/commands.md" || echo "$name"; done < commands
    while read -r name; do grep -qE -- "$name([^a-z-]|\$)" docs || echo "$name"; done < options)sh") ==
      "");
}

TEST_CASE("the manual page and the completions have every option that --help has") {
  const Sandbox box;
  CHECK(box.ok(R"sh(latdb manual --format man | sed 's/\\-/-/g' > man
      for shell in bash zsh fish; do latdb completions $shell | sed 's/ -l / --/' > $shell; done
      for command in ingest report diff export rm check 'profile diff'; do latdb help $command; done |
        grep -oE -- '^ +(-.,)?--[a-z-]+' | grep -oE -- '--.*' | sort -u | grep -v -e --help > options
      grep -cx -e --older-than -e --skip-bad options
      for file in man bash zsh fish; do
        while read -r option; do grep -q -e "$option" $file || echo "$file $option"; done < options
      done)sh") == "2\n");
}

TEST_CASE("bash completes commands, options, choices and runs, whose names stay text") {
  const Sandbox box;
  box.ok("seq 3 | latdb --db my.db ingest - --unit us --run 'r$(touch ran)'; touch run.log");
  const auto offered = [&](std::string_view words) {
    return box
        .run(fmt::format(R"sh(source <(latdb completions bash)
        COMP_WORDS=(latdb {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _latdb latdb "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[*]}}")sh",
                         words))
        .out;
  };
  CHECK(offered("mer") == "merge\n");
  CHECK(offered("profile ''") == "report diff\n");
  CHECK(offered("rm --ol") == "--older-than\n");
  CHECK(offered("ingest --unit ''") == "ns us ms s\n");
  CHECK(offered("--db my.db report r") == "run.log r$(touch ran)\n");
  CHECK(box.run("test -e ran").status == 1);
}
