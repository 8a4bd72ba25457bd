#pragma once

// What can be said of two states of a source without looking at their samples.

#include "src/store/marks.hpp"

namespace latdb {

// The start of a fingerprint, which a source keeps as it grows.
inline std::string lineage_of(const std::string& fingerprint) { return fingerprint.substr(0, 32); }

struct SourceState {
  static SourceState of(Database& database, SourceId source);
  std::string lineage() const { return lineage_of(facts.fingerprint); }
  // Whether it holds just the bytes of one file.
  bool is_whole_file() const { return facts.fingerprint.size() == 32; }
  bool is_identical_to(const SourceState& other) const {
    return facts.fingerprint == other.facts.fingerprint &&
           facts.fixed_fields == other.facts.fixed_fields;
  }
  bool is_of_inserts() const { return facts.format == "sql"; }
  // How many samples SQL has inserted, deleted ones too. Unknown once an export was edited.
  std::optional<std::int64_t> inserts() const;
  // The bytes that have been read.
  std::uint64_t progress() const;
  // Those that its marks count, which includes any that were removed since.
  std::int64_t samples_read() const;

  SourceFacts facts;
  std::vector<LogMark> marks;
};

// An incoming state beside one that is held.
struct StateComparison {
  bool shares_a_file = false;
  // That file was read from one log, so it is no other host's that has equal lines.
  bool is_one_log = false;
  bool is_held = false;       // The held state has read all that the incoming one has.
  bool covers_held = false;   // The incoming one has read as far in each of the held one's files.
  bool goes_further = false;  // It has read on in one of them.
  bool has_fork = false;      // They read different lines at one place of a file.
  // The samples of the lines that only the incoming state has read, if the marks tell. For a source
  // of inserts, how many more it has had.
  std::optional<std::int64_t> gain;
  std::vector<LogMark> marks;  // Of the two together.
};
StateComparison compare_states(const SourceState& incoming, const SourceState& held);

// Whether the marks allow that just `count` of the `stored` samples of `incoming` are new. Up to
// `passed_over` more may be, which are left out for their age.
bool is_gain(const StateComparison& comparison, const SourceState& incoming, std::int64_t stored,
             std::int64_t count, std::int64_t passed_over);

// What the held source becomes with the incoming one's new samples. If `incoming` `contains` all
// that it held, that is the incoming state.
SourceState unite_states(const SourceState& incoming, const SourceState& held, bool contains);

// The fingerprint of a source that had `old`, after a change that `event` tells from any other.
std::string next_fingerprint(const std::string& old, std::string_view event);
// 32 hexadecimal digits.
std::string fingerprint_of(std::string_view text);

}  // namespace latdb
