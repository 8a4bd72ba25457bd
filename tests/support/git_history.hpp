#pragma once

#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// A git repository in the folder `repo`, with a benchmark that its build makes from `costs`. That
// file sets `usual`, the time of a request in microseconds, and `tail`, which every tenth adds.
struct GitHistory : Sandbox {
  GitHistory() {
    write("gitconfig",
          "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = "
          "main\n[protocol \"file\"]\nallow = always\n");
    ok("mkdir tmp repo");
    write("repo/.gitignore", "/bench\n");
    write("repo/costs", "usual=1000 tail=0\n");
    write("repo/build", "set -e; . ./costs; cat costs loop >bench\n");
    write("repo/loop", R"sh(for i in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
      echo "name=get wall_us=$((usual + (i % 10 == 0) * tail)).$((i * LATDB_ROUND % 7))"; done
)sh");
    ok(in_repo("git init -q; git add -A; git commit -qm Start; git tag start"));
  }

  // The command, as run in the repository. `change SUBJECT LINE` adds a line to `costs` and commits
  // it, and `pad N` makes N commits that change nothing.
  static std::string in_repo(const std::string& command) {
    return R"sh(export GIT_CONFIG_GLOBAL=$PWD/gitconfig GIT_CONFIG_NOSYSTEM=1 TMPDIR=$PWD/tmp LATDB_DB=$PWD/latency.db
      change() { echo "$2" >>costs; git commit -qam "$1"; }
      pad() { for _ in $(seq "$1"); do git commit -q --allow-empty -m Pad; done; }
      cd repo; )sh" +
           command;
  }
  // Every file of the repository, and whatever is left in TMPDIR. A copy's git may renew the dates
  // of the objects that it borrows.
  std::string state() const {
    return ok(
        R"(find repo -printf '%p %s\n' ! -path '*/.git/objects/*' -printf '%T@\n'; ls -A tmp)");
  }
  // The full hash of the commit with that subject.
  std::string hash_of(const std::string& subject) const {
    return ok(in_repo("git rev-parse " + shell_quote(":/^" + subject))).substr(0, 40);
  }
};

}  // namespace latdb::testing
