#pragma once

#include <string>

#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// For tests that ingest one file after another and look at each one's samples.
struct ToolFiles : Sandbox {
  // `arguments` may call the folders of tests/data by their initials: $T for tools, $C, $M, $F and
  // $R. Returns the receipt.
  std::string ingest(const std::string& arguments) const {
    const Outcome outcome =
        run("rm -f latency.db*; " + with_folders("ingest " + arguments) + " 2>&1");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out);
    return outcome.out;
  }
  std::string ingest_text(const std::string& content, const std::string& options = "") const {
    write("input", content);
    return ingest("input " + options);
  }
  std::string refusal(const std::string& arguments) const {
    return error(with_folders("ingest " + arguments));
  }
  std::string refusal_of_text(const std::string& content, const std::string& options = "") const {
    write("input", content);
    return refusal("input " + options);
  }
  // `columns` of the samples that were last ingested.
  std::string samples(const std::string& columns, const std::string& condition = "1") const {
    return query("SELECT " + columns + " FROM samples WHERE " + condition +
                 " ORDER BY name, seq_len, labels, wall_us");
  }
  // Aggregates over them.
  std::string totals(const std::string& columns, const std::string& condition = "1") const {
    return query("SELECT " + columns + " FROM samples WHERE " + condition);
  }
  // The smallest value of `field` in the series called `name`, as `report --metric` gives it.
  double least(const std::string& field, const std::string& name) const {
    for (const TsvRow& row :
         parse_tsv(ok("latdb report --format tsv --metric " + shell_quote(field)))) {
      if (row.at("name") == name && !row.at("min_us").empty()) return std::stod(row.at("min_us"));
    }
    return -1;
  }
  // The rows that a command prints, which must exit with `status`.
  std::vector<TsvRow> printed(const std::string& command, int status = 0) const {
    const Outcome outcome = run(with_folders(command + " --format tsv"));
    REQUIRE_MESSAGE(outcome.status == status, outcome.err);
    return parse_tsv(outcome.out);
  }

  static std::string with_folders(const std::string& command) {
    return "T=$DATA/tools C=$DATA/corpus M=$DATA/misread F=$DATA/formats R=$DATA/recorded; latdb " +
           command;
  }
};

}  // namespace latdb::testing
