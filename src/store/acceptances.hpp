#pragma once

// The levels that `latdb accept` has accepted, which `latdb trend --gate` holds later runs to.

#include "src/store/runs.hpp"

namespace latdb {

struct Acceptance {
  std::string pattern;  // For the names of series.
  std::string note;
  std::string accepted_at;  // As format_timestamp() writes it.
};

std::vector<Acceptance> acceptances_of(Database& database, RunId run);
// Replaces any that the run has for the same pattern.
void store_acceptance(Database& database, RunId run, const Acceptance& acceptance);
// That of the `pattern`, or without one all of the run's. Returns how many.
std::size_t remove_acceptances(Database& database, RunId run,
                               const std::optional<std::string>& pattern);
// Where both runs have one for a pattern, that of `to_run` stays.
void copy_acceptances(Database& from, RunId run, Database& to, RunId to_run);

}  // namespace latdb
