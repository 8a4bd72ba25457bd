// What latdb makes is no more readable than what it was made from.

#include <doctest/doctest.h>
#include <unistd.h>

#include "tests/support/sandbox.hpp"

using namespace latdb::testing;

namespace {

struct PrivateLog : Sandbox {
  PrivateLog() {
    ok("umask 022; seq -f %gms 30 >open.log; seq -f %gms 40 >secret.log; chmod 600 secret.log;"
       "latdb --db open.db ingest open.log; cp open.db secret.db; chmod 600 secret.db");
  }

  // Of the file `made`, after `commands`.
  std::string mode_after(const std::string& commands) const {
    return ok("umask 022; rm -f made; { " + commands + "; } >/dev/null; stat --printf %a made");
  }
};

}  // namespace

TEST_CASE_FIXTURE(PrivateLog, "a database, export or page is as private as its inputs") {
  for (const std::string commands :
       {"latdb --db made ingest open.log $x.log", "latdb --db made ingest - <$x.log",
        "touch made; latdb --db made ingest $x.log", "latdb --db made merge open.db $x.db",
        "latdb export $x.log -o made", "latdb --db $x.db export -o made",
        "touch made; latdb --db $x.db export -o made", "latdb html $x.log -o made",
        "latdb --db $x.db html -o made", "latdb diff open.log - --html made <$x.log",
        "latdb --db $x.db diff open open.log --html made",
        "latdb --db $x.db sql \"VACUUM INTO 'made'\"",
        "latdb --db $x.db race --rounds 2 --time true true --html made",
        "latdb --db made race --rounds 2 'echo 1ms' \"cp $x.log {out}\"",
        "rm -f n; latdb --db n race --rounds 2 'echo 1ms' \"cp $x.log {out}\" --html made"}) {
    CAPTURE(commands);
    CHECK(mode_after("x=secret; " + commands) == "600");
    CHECK(mode_after("x=open; " + commands) == "644");
  }
}

TEST_CASE_FIXTURE(PrivateLog, "a pipe says nothing of privacy, and the umask always holds") {
  CHECK(mode_after("cat secret.log | latdb --db made ingest -") == "644");
  CHECK(mode_after("umask 077; latdb --db made ingest open.log") == "600");
  CHECK(mode_after("umask 027; latdb export open.log -o made") == "640");
}

TEST_CASE_FIXTURE(PrivateLog, "a group may read only what the same group could") {
  for (const std::string command :
       {"latdb --db made ingest secret.log", "latdb export secret.log -o made"})
    CHECK(mode_after("chmod 640 secret.log; " + command) == "640");
  if (geteuid() != 0) {
    MESSAGE("skipped the rest: only root can give a file to any group");
    return;
  }
  ok("chgrp 4 secret.log; mkdir team; chgrp 4 team; chmod g+s team");
  for (const std::string command :
       {"latdb ingest secret.log --db ", "latdb export secret.log -o "}) {
    CHECK(mode_after(command + "made") == "600");
    CHECK(mode_after(command + "team/made; mv team/made .") == "640");
  }
  CHECK(mode_after("install -m 640 -g 4 open.log made; latdb export secret.log -o made") == "640");
  CHECK(ok("stat -c %g made") == "4\n");
}

TEST_CASE_FIXTURE(PrivateLog, "a database that is more readable than its new input says so once") {
  const auto warnings = [&](const std::string& command) {
    return ok("latdb " + command + " 2>&1 | grep warning || true");
  };
  CHECK(warnings("--db open.db ingest secret.log - <secret.log") ==
        "warning: open.db can be read by users who cannot read secret.log; chmod go= open.db shuts "
        "them out\n");
  CHECK_CONTAINS(warnings("--db open.db merge secret.db"), "who cannot read secret.db");
  CHECK(warnings("--db secret.db ingest secret.log").empty());
  CHECK(ok("stat -c %a open.db") == "644\n");
}
