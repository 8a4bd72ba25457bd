#pragma once

#include <cstdint>

#include "ext/values/field.hpp"

namespace latdb {

// How an operation ended, by one of its cells or by its tool.
enum class Outcome : std::uint8_t {
  success,
  unknown,     // A status that no rule covers. It counts as a success, and the receipt lists it.
  failure,     // With an answer, such as HTTP's 503, so that its time is a real one.
  unanswered,  // Its time counts unless it is 0, which tools write where they have none.
  undone,      // The work was not done, so its time is no latency.
};

constexpr bool is_failure(Outcome outcome) { return outcome >= Outcome::failure; }

// The built-in rules, for a `cell` of a field with one of the roles from `failed` on. Their lists
// of words are frozen: another word needs --failed.
Outcome outcome_of(Role role, const Cell& cell);

// The same for a status in a column of HTTP's codes, where no other is a sign of an answer.
Outcome outcome_among_http_codes(const Cell& cell);

// Whether it is a code that servers do send, which an exit status such as 137 or 255 is not.
bool is_usual_http_code(const Cell& cell);

// Whether `cell` starts with a code that an HTTP server answers with.
bool is_http_answer(const Cell& cell);

}  // namespace latdb
