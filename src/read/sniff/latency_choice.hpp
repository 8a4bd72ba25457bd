#pragma once

#include <optional>
#include <string>

#include "src/read/reading.hpp"
#include "src/read/sniff/log_lines.hpp"

// Which field of a user's own file is the latency, and what to advise where that is not plain.
namespace latdb {

// Whether a field with this name and value could hold the latency.
bool could_be_latency(const Field& field, const Cell& cell);

// Whether it holds a number that has no other known use, so that --value might name it.
bool may_be_chosen(const Field& field, const Cell& cell);

// Whether a column of this name is the one that --value asks for, or else could be the latency.
bool names_latency(const Field& field, const ReadOptions& options);

// The one field that is plainly the latency, if there is any candidate. Throws if several could be.
// `log` may be null.
std::optional<Field> choose_latency(const Survey& survey, const Reading& reading,
                                    const LogLines* log);

// Why `survey` has no latency. It offers --value only for fields that could give a right answer.
std::string why_no_latency(const Survey& survey);

}  // namespace latdb
