#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// The ingest of one file, called `in`, into a new database.
class IngestedFile {
 public:
  explicit IngestedFile(std::string_view content, const std::string& options = "") {
    sandbox_.write("in", content);
    outcome_ = sandbox_.run("latdb ingest in " + options);
  }

  // Requires success, and returns these columns of the samples in order of time, between spaces.
  std::string rows(const std::string& columns = "name, wall_us") const {
    REQUIRE_MESSAGE(outcome_.status == 0, outcome_.err);
    std::string text = sandbox_.query("SELECT " + columns + " FROM samples ORDER BY wall_us");
    for (char& c : text) c = c == '\n' ? ' ' : c;
    return text;
  }

  const std::string& receipt() const {
    REQUIRE_MESSAGE(outcome_.status == 0, outcome_.err);
    return outcome_.err;
  }

  const std::string& refusal() const {
    REQUIRE_MESSAGE(outcome_.status == 2, outcome_.err);
    return outcome_.err;
  }

 private:
  Sandbox sandbox_;
  Outcome outcome_;
};

}  // namespace latdb::testing
