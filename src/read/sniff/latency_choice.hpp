#pragma once

#include <optional>
#include <string>

#include "src/read/reading.hpp"
#include "src/read/sniff/survey.hpp"

// Which field of a user's own file is the latency, and what to advise where that is not plain.
namespace latdb {

// Whether a field with this name and value could hold the latency.
bool could_be_latency(const Field& field, const Cell& cell);

// Whether it holds a number that has no other known use, so that --value might name it.
bool may_be_chosen(const Field& field, const Cell& cell);

// Whether a column of this name is the one that --value asks for, or else could be the latency.
bool names_latency(const Field& field, const ReadOptions& options);

// The one field that is plainly the latency, if there is any candidate. Throws if several could be.
// `prose` is as prose_with_time() gives it.
std::optional<Field> choose_latency(const Survey& survey, const Reading& reading,
                                    const std::string& prose);

// Why `survey` has no latency. It offers --value only for fields that could give a right answer.
std::string why_no_latency(const Survey& survey, const std::string& prose);

// One of the file's opening lines, if many have a time among their words rather than in a field.
std::string prose_with_time(const Input& input);
// The advice for such a line.
std::string regex_advice(std::string_view prose);

}  // namespace latdb
