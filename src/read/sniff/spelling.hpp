#pragma once

#include "src/read/plan.hpp"
#include "src/read/sniff/survey.hpp"

// How a file spells its numbers and dates, and what its columns hold.
namespace latdb {

// Fills in what the options have left open of `plan`'s decimal mark and order of dates. `value` is
// the latency's field, and `time_field` that of --time-field.
void decide_spelling(Plan& plan, const Survey& survey, const Field& value,
                     const std::string& time_field);

// Widens the types of `plan`'s columns to take in a record's `cells`.
void observe_types(Plan& plan, std::span<const Cell> cells);

}  // namespace latdb
