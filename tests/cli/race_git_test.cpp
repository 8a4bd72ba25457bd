// `race --git` and --profile, and the workflow of docs/gate.md.
#include <doctest/doctest.h>

#include "tests/support/git_history.hpp"

using namespace latdb::testing;

namespace {

constexpr const char* race_start = "latdb race --git start --build 'sh build' ";

// Stands in for perf. A command's profile is the file `stacks` that it writes, with a line of
// "FUNCTION MILLISECONDS" for each sample.
struct Profiled : Sandbox {
  Profiled() {
    ok("mkdir bin");
    write("bin/perf", R"sh(#!/bin/sh
      for word; do [ "$last" != -o ] && [ "$last" != -i ] || data=$word; last=$word; done
      if [ "$1" = record ]; then : >stacks; sh -c "$last" && exec mv stacks "$data"; exit; fi
      awk '{ printf "app 1 1.0: %d cpu-clock:\n\t            1000 %s (/app)\n\t            2000 main (/app)\n\n", $2 * 1e6, $1 }' "$data")sh");
    ok("chmod +x bin/perf");
  }
  Outcome race(const std::string& arguments) const {
    return run("PATH=$PWD/bin:$PATH latdb race --profile --rounds 4 --base-run b --head-run h " +
               arguments);
  }
};

}  // namespace

TEST_CASE_FIXTURE(GitHistory,
                  "--git races a commit against the working tree, and leaves both alone") {
  ok(in_repo("change Slow usual=1200; echo usual=1500 >>costs; echo stale >bench"));
  const std::string before = state();
  const Outcome outcome =
      run(in_repo("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index latdb race --git start --gate "
                  "-p 0.5 'sh bench' "
                  "--build \"sh build; pwd >>$PWD/../paths; git describe --tags --dirty --abbrev=0 "
                  ">>$PWD/../seen; git add -A\""));
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.out, "+50.0%");
  CHECK(state() == before);
  CHECK(read("seen") == "start-dirty\nstart\n");
  const std::vector<std::string> paths = split(read("paths"), '\n');
  CHECK(paths.at(0) != paths.at(1));
  CHECK(paths.at(0).size() == paths.at(1).size());
  const std::string base = hash_of("Start");
  const std::string head = hash_of("Slow");
  CHECK(query("SELECT substr(name, 1, length(name) - 7), tags ->> 'commit' FROM runs ORDER BY "
              "length(name)") == base.substr(0, 7) + "-base|" + base + '\n' + head.substr(0, 7) +
                                     "-dirty-head|" + head + "-dirty");
}

TEST_CASE_FIXTURE(GitHistory, "head has the files that git does not ignore, but not latdb's own") {
  const auto head_files = [&] {
    ok(
        in_repo("latdb race --db here.db --html here.html --git HEAD --rounds 1 --replace "
                "--head-run h --time "
                "\"[ \\$LATDB_SIDE = base ] || ls >$PWD/../files\" >here.txt; rm here.txt"));
    return ok(
        "xargs <files; sqlite3 repo/here.db \"SELECT tags GLOB '*-dirty*' FROM runs WHERE name = "
        "'h'\"");
  };
  ok(in_repo("touch bench"));
  CHECK(head_files() == "build costs here.txt loop\n0\n");
  CHECK(head_files() == "build costs here.txt loop\n0\n");
  ok(in_repo("echo 1 >'new $(file)'; ln -s nowhere link; rm loop"));
  CHECK(head_files() == "build costs here.txt link new $(file)\n1\n");
}

TEST_CASE_FIXTURE(GitHistory, "an untracked result of an earlier build is older than the sources") {
  ok(in_repo("echo stale >made; touch -d '1 minute ago' made; touch -d '1 hour ago' costs"));
  ok(
      in_repo("latdb race --git HEAD --rounds 1 --time true --build '[ ! -e made ] || [ costs -nt "
              "made ]'"));
}

TEST_CASE_FIXTURE(GitHistory,
                  "--git follows submodules, subfolders, worktrees and shallow clones") {
  ok(in_repo(
      "git init -q ../library; (cd ../library; echo 10ms >time; git add time; git commit -qm One)\n"
      "mkdir deep; git submodule -q add ../library deep/library; git commit -qm Add; git tag "
      "added\n"
      "(cd deep/library; echo 20ms >time; git commit -qam Two); git commit -qam Update"));
  const std::string medians = " --rounds 1 --format tsv | cut -f 10,11 | tail -n 1";
  CHECK(ok(in_repo("cd deep; latdb race --git added 'cat library/time'" + medians)) ==
        "10000\t20000\n");
  ok(
      in_repo("change Slow usual=2000; git worktree add -q ../second; git clone -q --depth 2 "
              "\"file://$PWD\" ../shallow"));
  for (const std::string folder : {"second", "shallow"}) {
    CHECK(ok(in_repo("cd ../" + folder +
                     "; latdb race --git HEAD^ --build 'git log >log' '. ./costs; echo $usual us'" +
                     medians)) == "1000\t2000\n");
  }
  CHECK_CONTAINS(error(in_repo("cd ../shallow; latdb race --git HEAD~3 true")),
                 "is a shallow clone");
}

TEST_CASE_FIXTURE(GitHistory, "--git says what keeps it from racing") {
  ok(in_repo(
      "change Broken 'echo costs.c:7: error >&2; echo so far; mkdir -p a/b; chmod 500 a; exit 3'"));
  const std::string failure = error(in_repo(race_start + std::string("'sh bench'")));
  CHECK_CONTAINS(failure, "the build of the working tree (" + hash_of("Broken").substr(0, 7) +
                              ") exited with 3; its output:\n  costs.c:7: error\n  so far");
  CHECK(ok("ls -A tmp").empty());
  for (const auto& [arguments, message] :
       {std::pair{"--git nonesuch true", "'nonesuch' is no commit"},
        {"--git=--all true", "'--all' is no commit"},
        {"--git '$(touch ran)' true", "is no commit"},
        {"--git start ./bench --fast", "--fast"},
        {"--git start true true", "--git takes one command"},
        {"--git start --db none/x.db --build 'touch ../../../ran' true", "none/x.db"},
        {"true", "name BASE_COMMAND and HEAD_COMMAND"},
        {"--build make true true", "--build needs --git"},
        {"--git start \"$(cp /bin/true bench; pwd)/bench --fast\"",
         "every commit would run that one build"},
        {"--git start ./ignored", "it ran in a fresh copy"}}) {
    CHECK_CONTAINS(error(in_repo(std::string("latdb race ") + arguments)), message);
  }
  CHECK(ok("find . -name ran").empty());
  CHECK_CONTAINS(error("GIT_CEILING_DIRECTORIES=$PWD/.. latdb race --git HEAD true"),
                 "not a git repository");
  CHECK_CONTAINS(
      run(in_repo("git checkout -q start; latdb race --git main --time --rounds 1 true")).err,
      "'main' has commits that the working tree lacks");
}

TEST_CASE_FIXTURE(GitHistory, "a race that is killed while it builds leaves nothing behind") {
  run(in_repo("sh -c 'exec latdb race --git start true --build \"kill -9 $$; sleep 600\"' | cat"));
  CHECK(ok("ls -A tmp").empty());
}

TEST_CASE_FIXTURE(Profiled,
                  "--profile names the functions whose time rose by more than it varies") {
  // `erratic` rises more than `parse` on average, but not in every execution.
  write("app", R"sh(r=$LATDB_ROUND; echo "$((100 + $1))ms"
    printf '%s\n' "parse $((30 + $1 + r % 2))" "steady $((50 + r % 3))" "erratic $((40 + $1 * (r % 2 * 7 - 2)))" "<i>&new $1" >stacks)sh");
  const Outcome outcome = race("'sh app 0' 'sh app 10' --html page.html");
  CHECK(
      outcome.out.ends_with("Functions whose own time rose, in one execution:\n  <i>&new 0 to "
                            "10.0 ms, new\n  parse 30.5 ms to 40.5 ms, +32.8%\n"));
  CHECK_CONTAINS(read("page.html"), "parse 30.5 ms to 40.5 ms");
  CHECK(read("page.html").find("<i>&new") == std::string::npos);
  CHECK(outcome.out == ok("latdb diff b h"));
  CHECK_CONTAINS(ok("latdb diff b h --format markdown"), "\n  - parse 30.5 ms to 40.5 ms");
  CHECK(query("SELECT sources, profiles FROM runs") == "12|8\n12|8");
  CHECK(ok("latdb check") == "latency.db: ok\n");
  CHECK_CONTAINS(race("--replace 'sh app 0' 'sh app 0'").out, "No function's time rose");
}

TEST_CASE_FIXTURE(Profiled,
                  "the profiles of a harness that runs for a fixed time are scaled to equal work") {
  // Each benchmark fills 600 ms. In `get/1.5`, `find` takes $1 ns an iteration and `copy` 100.
  write(
      "suite",
      R"sh(result() { echo "{\"name\": \"$1\", \"iterations\": $((600000000 / $2)), \"real_time\": $2.$LATDB_ROUND, \"cpu_time\": $2.$LATDB_ROUND, \"time_unit\": \"ns\"}"; }
    echo '{"context": {}, "benchmarks": ['; result get/1.5 $(($1 + 100))
    printf '%s\n' "find $((600 * $1 / ($1 + 100)))" "copy $((60000 / ($1 + 100)))" >stacks
    [ "$BENCHMARK_FILTER" = '^get/1\.5$' ] || { echo ,; result put 50; echo "other $((500 + $1))" >>stacks; }
    echo ']}')sh");
  const std::string out = race("'sh suite 100' 'sh suite 200'").out;
  CHECK_CONTAINS(out, "in one execution:\n  find 300 ms to 600 ms");
  CHECK(out.ends_with(", +100.0%\n"));

  const Outcome unfiltered =
      race("--replace 'BENCHMARK_FILTER= sh suite 100' 'BENCHMARK_FILTER= sh suite 200' --gate");
  CHECK(unfiltered.status == 1);
  CHECK_CONTAINS(unfiltered.err, "the times of its functions cannot be compared");
  CHECK(query("SELECT sum(profiles) FROM runs") == "0");
}

TEST_CASE_FIXTURE(Profiled,
                  "--profile says before it starts that perf is missing or may not record") {
  const std::string race = "\"$(command -v latdb)\" race --profile ': >ran' ': >ran'";
  CHECK_CONTAINS(error("PATH=/nowhere " + race), "--profile needs perf");
  write("bin/perf", "#!/bin/sh\necho 'perf_event_paranoid setting is 4' >&2; exit 255\n");
  CHECK_CONTAINS(error("PATH=$PWD/bin:$PATH " + race),
                 "cannot record here: perf exited with 255\n  perf_event_paranoid setting is 4");
  CHECK(run("test -e ran").status == 1);
}

TEST_CASE_FIXTURE(Sandbox, "the real perf shows a function that only head runs") {
  if (run("perf record -e cpu-clock --no-buildid-cache --no-bpf-event -o trial true").status != 0) {
    MESSAGE("perf cannot record here, so this is skipped");
    return;
  }
  write("app.c", R"c(volatile long sum;
    void extra_work(void) { for (long i = 0; i < 10000000; ++i) sum += i; }
    int main(int count, char** words) { for (long i = 0; i < 2000000; ++i) sum += i; if (count > 1) extra_work(); })c");
  CHECK_CONTAINS(
      ok("cc -o app app.c; HOME=$PWD latdb race --time --rounds 3 --profile ./app './app more'"),
      "in one execution:\n  extra_work 0 to ");
  CHECK(run("test -e .debug").status == 1);
}

TEST_CASE_FIXTURE(Sandbox,
                  "the documented workflow keeps one comment, on the pull request that was raced") {
  // Stands in for GitHub's program. Pull request 7 has someone's comment that imitates the mark.
  write("gh", R"sh(#!/bin/bash
    if [[ $1 == run ]]; then mkdir -p result; exec cp artifact result/comment.md; fi
    for word; do [[ $last == --jq ]] && filter=$word; last=$word; done
    case $* in
      */pulls*) jq -r "$filter" <<<'[{"number": 6, "head": {"sha": "old"}}, {"number": 7, "head": {"sha": "new"}}]' ;;
      *issues/7/comments*--jq*) jq -r "$filter" comments ;;
      *issues/7/comments*) jq --rawfile body body '. + [{id: 2, user: {login: "github-actions[bot]"}, $body}]' comments >next ;;
      *PATCH*issues/comments/2*) jq --rawfile body body '.[1].body = $body' comments >next ;;
      *) exit 1 ;;
    esac
    [[ ! -e next ]] || mv next comments)sh");
  write("comments", R"([{"id": 1, "user": {"login": "someone"}, "body": "<!-- latdb -->"}])");
  ok(R"(chmod +x gh; sed -n '/^name: Latency comment/,/^```/p' "$ROOT/docs/gate.md" | sed '1,/run: |/d; $d' >step)");
  const auto after = [&](const std::string& commit, const std::string& artifact) {
    return ok(
        artifact + "; rm -rf result; PATH=$PWD:$PATH SHA=" + commit +
        " bash -e -o pipefail step; jq -r '.[1:][].body' comments | sed -n 2p; jq length comments");
  };
  CHECK(after("new", "echo first >artifact") == "first\n2\n");
  CHECK(after("new", "echo '$(second)' >artifact") == "$(second)\n2\n");
  CHECK(after("superseded", "echo third >artifact") == "$(second)\n2\n");
  CHECK(after("new", "rm artifact") == "The race gave no result.\n2\n");
}

TEST_CASE_FIXTURE(GitHistory, "a benchmark that reaches into the checkout is refused") {
  ok(in_repo(R"sh(mkdir src 'a b'; cp /bin/true 'a b'; echo 'cost = 1000' >src/lib.py
      echo 'import lib; print("wall_us=%d" % lib.cost)' >run.py; git add -A; git commit -qm Python
      echo 'cost = 20000' >src/lib.py; python3 -m compileall -q src)sh"));
  const auto race = [&](const std::string& benchmark) {
    return run(in_repo("latdb race --git HEAD --gate --rounds 4 " + benchmark));
  };
  // An editable install puts such a folder on Python's path.
  const Outcome installed = race(R"sh("PYTHONPATH=$PWD/src python3 run.py")sh");
  CHECK(installed.status == 2);
  CHECK_CONTAINS(installed.err, "src/lib.py' in your own checkout");
  CHECK(race("'PYTHONPATH=src python3 run.py'").status == 1);
  CHECK(race(R"sh(--time "wc $PWD/src/lib.py" --budget p50=10s)sh").status == 0);
  CHECK_CONTAINS(race(R"sh(--time "'$PWD/a b/true'")sh").err,
                 "every commit would run that one build");
}
