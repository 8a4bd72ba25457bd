#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "src/read/reading.hpp"
#include "src/read/sniff/column_kinds.hpp"
#include "src/read/sniff/log_lines.hpp"

namespace latdb {

// What a format says of all its records.
struct Dialect {
  std::string value{};            // The latency's field, if the format fixes it.
  char delimiter = no_delimiter;  // That of a table, which hints at its decimal mark.
  bool is_tools = false;          // The reader declares each field.
  std::string jobs_field{};       // Holds the number of jobs that a harness was asked to run.
  LogLines* log = nullptr;        // Where the records stand among other text.
  ClosedLoop closed_loop = ClosedLoop::no;  // The tool may wait for each answer before it goes on.
  std::string clock_field{};                // Takes the place of `ts` for finding its stalls.
};

// Decides once, from a file's opening records and the options, which field is the latency and how
// the file spells things. After that it gives a Plan for each list of fields, and tells the
// receipt.
class Sniffer {
 public:
  using Plans = std::map<const Fields*, std::shared_ptr<Plan>>;

  Sniffer(Reading& reading, Dialect dialect);

  // Takes note of fields that the file has.
  void observe(const Fields& fields);
  // The plans for the records of `survey`, or none if they show no latency.
  Plans decide(const Survey& survey);
  bool has_decided() const { return value_.has_value(); }
  // For a later header or shape of record, the first of which has `cells` on `line`.
  std::shared_ptr<Plan> plan_for(const Fields& fields, std::span<const Cell> cells,
                                 std::int64_t line);
  // Where the opening latencies were all whole, the first that shows a decimal mark ends a plan.
  bool still_holds(const Plan& plan, std::span<const Cell> cells);

  // Whether a failure without the latency's field is a sample all the same. A log's other errors
  // differ from those by having no name, or where samples have none, fields of their own.
  bool takes_for_attempt(const Plan& plan, bool is_named) const;
  // Counts a record without the latency's field, and notes what may have been lost with it.
  void skip_record(const Plan& plan, std::span<const Cell> cells, bool has_failed,
                   std::int64_t line);
  [[noreturn]] void ask_for_unit(const std::string& cause, std::int64_t line) const;
  // At the end of the file: throws unless it bore out the options and the guess.
  void confirm(std::int64_t samples, bool times_differ) const;

 private:
  void observe_names(const Survey& survey);
  void refuse_fixed_twins(const Fields& fields, std::int64_t line) const;
  void note_statistics(const Fields& fields, const Field& value);
  void note_counts(const Plan& plan);
  void require_named_fields() const;
  void refuse_lone_match(std::int64_t samples, bool times_differ) const;

  Reading& reading_;
  Dialect dialect_;
  std::string wanted_value_;
  std::vector<std::string> names_seen_;
  std::set<std::string> names_known_;
  std::vector<std::pair<std::string, std::string>> unseen_fields_;  // Options and what they name.
  std::string refusal_;  // Why the first survey found no latency.
  bool has_skipped_records_ = false;

  std::optional<Field> value_;
  ColumnKinds kinds_;
  Plan file_plan_;                           // Without columns.
  std::set<std::string> fields_of_unnamed_;  // Of surveyed records with a latency and no name.
};

}  // namespace latdb
