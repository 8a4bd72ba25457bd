#pragma once

#include "src/read/options.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// A source's place in a race, as in latdb_source.
struct RaceRound {
  std::string race;
  std::int64_t round = 1;
  std::int64_t looks = 1;
  bool is_duet = false;
};

// The columns of latdb_source that go with a source wherever it is copied.
struct SourceFacts {
  // A row has them in this order. One that format 2 pushed to a cluster lacks the last five.
  static SourceFacts of_row(Parameters row);
  Parameters row() const;

  std::string fingerprint{};
  std::string format{};
  std::string value_field{};
  std::string ingested_at{};
  std::string context = "{}";
  std::string plan = "{}";
  std::string unknown_statuses = "{}";
  std::optional<std::uint64_t> size{};
  RaceRound round{};  // Its `race` is empty if the source is no round of one.
  std::optional<std::string> log{};
  std::string fixed_fields = "{}";
  std::optional<double> removed_before{};
  std::optional<std::int64_t> edit{};
};

// As `unknown_statuses` holds them.
std::string json_counts(const std::map<std::string, std::int64_t>& counts);
// Whether both have a plan, which format 1 did not store, and the two differ.
inline bool read_differently(const SourceFacts& one, const SourceFacts& other) {
  return one.plan != "{}" && other.plan != "{}" && one.plan != other.plan;
}
inline bool was_edited_since(const SourceFacts& source, const SourceFacts& copy) {
  return source.edit && source.edit != copy.edit;
}

SourceFacts facts_of(Database& database, SourceId source);
// `name` gets a number if another source of the run has it.
SourceId add_source(Database& database, RunId run, const std::string& name,
                    const SourceFacts& facts);
void describe_source(Database& database, SourceId source, const SourceFacts& facts);
bool has_source_named(Database& database, RunId run, const std::string& name);
std::int64_t count_samples(Database& database, SourceId source);

// Tags or fields that the user has given, less their credentials unless the options keep those.
StringMap as_stored(StringMap pairs, const ReadOptions& options);
// What --set gives each record, as `fixed_fields` has it.
std::string stored_fixed_fields(const ReadOptions& options);

}  // namespace latdb
