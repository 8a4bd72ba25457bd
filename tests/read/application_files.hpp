#pragma once

#include <doctest/doctest.h>

#include "tests/read/tool_files.hpp"

namespace latdb::testing {

// tests/data/applications/README.md says where the files and figures are from.
struct ApplicationFiles : ToolFiles {
  std::string ingest_file(const std::string& name, const std::string& options = "") const {
    return ingest("$DATA/applications/" + name + " " + options);
  }
  static std::string text_of(const std::string& name) {
    return read_file(data_path("applications/" + name));
  }

  // As Kubernetes stores a container's output, with each line in two parts.
  static std::string in_cri_parts(const std::string& text) {
    std::string wrapped;
    for (const std::string& line : split(text, '\n')) {
      if (line.empty()) continue;
      wrapped += "2026-03-01T10:00:00Z stdout P " + line.substr(0, 1) +
                 "\n2026-03-01T10:00:00Z stdout F " + line.substr(1) + "\n";
    }
    return wrapped;
  }

  // Ingests the last text again as a log that grows by `step` lines. At first it may have no
  // record.
  void append_in_steps(int step) const {
    ok("rm -f latency.db* growing.log; split -a 4 -l " + std::to_string(step) +
       " input part.; for part in part.*; do cat $part >> growing.log; rm $part; "
       "latdb ingest --append growing.log || true; done; latdb ingest --append growing.log");
  }

  // Checks that a log which is appended after each `step` of lines gives the samples of the whole.
  void check_appending(const std::string& text, int step = 1) const {
    const std::string all =
        "SELECT name, labels, ts, wall_us, failed, extra FROM samples ORDER BY 1, 2, 3, 4, 5, 6";
    ingest_text(text);
    const std::string whole = query(all);
    append_in_steps(step);
    CHECK(query(all) == whole);
  }
};

}  // namespace latdb::testing
