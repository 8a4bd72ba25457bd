#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ext/base/text.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

using RunId = std::int64_t;
using SourceId = std::int64_t;

std::optional<RunId> find_run(Database& database, const std::string& name);
// The names of the `most` latest runs, latest first; of all if `most` is negative.
std::vector<std::string> latest_runs(Database& database, int most);
// The name of the run that the user means by `text`: the run of that name, or else, for
// "KEY=VALUE" or several between commas, the latest with those tags.
std::optional<std::string> resolve_run(Database& database, const std::string& text);
// Those of each of `texts`, once each. Throws for one that is none.
std::vector<std::string> resolve_runs(Database& database, const std::vector<std::string>& texts);
// The names of the runs that have all of `wanted`, each as above, oldest first.
std::vector<std::string> runs_with_tags(Database& database, const std::vector<std::string>& wanted);

// Throws the error for a run that resolve_run() did not find, with the names that exist.
[[noreturn]] void fail_unknown_run(Database& database, const std::string& text);

// `created_at` is as format_timestamp() writes it.
RunId find_or_create_run(Database& database, const std::string& name,
                         const std::string& created_at);
// Adds `tags`, which replace those with the same keys.
void tag_run(Database& database, RunId run, const StringMap& tags);
// Adds those of `tags` whose keys the run lacks. Returns those for which it has another value.
StringMap add_missing_tags(Database& database, RunId run, const StringMap& tags);
std::string tag_left_out_note(const std::string& run, const std::string& key,
                              const std::string& value);
// Likewise of a source that is skipped, though its two plans differ.
std::string other_reading_note(const std::string& run, const std::string& source);
std::string edit_left_out_note(const std::string& run, const std::string& source);
// For new samples of a source that has had rm --until.
std::string too_old_note(std::int64_t samples, const std::string& source);
StringMap tags_of(Database& database, RunId run);
std::string name_of_run(Database& database, RunId run);
// As format_timestamp() writes it.
std::string time_of(Database& database, RunId run);
// Their names, in the order in which they were added.
std::vector<std::string> sources_of(Database& database, RunId run);
std::string source_name(Database& database, SourceId source);
// Whether some of the run's samples came from a histogram.
bool has_buckets(Database& database, const std::string& run);
// The parts of `source` in order: id, name, seq_len, labels, jobs and unordered.
Rows parts_of(Database& database, SourceId source);

// For work that takes a row for each sample: throws if the run's packed histograms count too many.
void require_few_counted_rows(Database& database, RunId run);

// Those of latdb_sample, from `first_id` on.
std::int64_t count_rows(Database& database, std::int64_t part, std::int64_t first_id);
// Deletes the part's rows up to `last_id` and their segments, and nothing else. It needs the
// triggers off.
void delete_rows(Database& database, std::int64_t part, std::int64_t last_id = INT64_MAX);
// In order.
std::vector<std::int64_t> parts_of_run(Database& database, RunId run);
void remove_run(Database& database, RunId run);
void remove_source(Database& database, SourceId source);

// `wanted`, or if that is taken, the first of "wanted.2", "wanted.3" ... that is not.
std::string first_unused(const std::string& wanted,
                         const std::function<bool(const std::string&)>& is_taken);
// Among the runs.
std::string unused_run_name(Database& database, const std::string& wanted);

}  // namespace latdb
