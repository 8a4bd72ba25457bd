#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "src/read/profiles/profile.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// Stores `profile` as that of `source`. Throws if the source's run has a profile of another event
// or unit, since the two would be added together.
void write_profile(Database& database, SourceId source, const Profile& profile);

// The profile of `source`, if it has one.
std::optional<Profile> read_profile(Database& database, SourceId source);

// Whether the weights stored for the profile of `source` and for its frames are those that its
// stacks add up to. Throws if a stack is damaged.
bool profile_sums_are_right(Database& database, SourceId source);
void rewrite_profile_sums(Database& database, SourceId source);

// All the profiles of `run` as one, without a summary. Frames are told apart by name alone.
// Throws if the run has none.
Profile read_run_profile(Database& database, const std::string& run);

bool has_profile(Database& database, const std::string& run);
// Throws unless `run` has a profile, with the names of the runs that do.
void require_profile(Database& database, const std::string& run);
// As latest_runs(), among those that have a profile.
std::vector<std::string> latest_profiled_runs(Database& database, int most);

}  // namespace latdb
