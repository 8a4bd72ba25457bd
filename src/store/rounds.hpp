#pragma once

// Which sources of two runs belong together, as rounds of a race.

#include <set>

#include "src/store/source_facts.hpp"

namespace latdb {

// Gives `to_source` the round that the gate of `from` sees for `source`, if any.
void copy_round(Database& from, SourceId source, Database& to, SourceId to_source);
// The rounds in which both sides ran at once.
std::set<SourceId> duets_of(Database& database, RunId run);
// Whether the two runs share a race, but also have other executions.
bool hold_more_than_a_race(Database& database, const std::string& base, const std::string& head);

// Makes latency_gate, on this connection only, pair the executions of two runs in the order in
// which they were added, unless they are just the rounds of one race. Throws if they cannot pair.
void pair_in_order(Database& database, const std::string& base, const std::string& head);
// Empty unless the numbers in the sources' names suggest that the wrong ones are paired.
std::string misalignment_warning(Database& database, const std::string& base,
                                 const std::string& head);

}  // namespace latdb
