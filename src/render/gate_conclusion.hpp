#pragma once

// What the verdicts of a comparison come to, in a sentence and as the answer of a gate.

#include "src/render/gate_rows.hpp"
#include "src/render/text_table.hpp"

namespace latdb {

struct GateTerms {
  bool is_strict = false;
  bool has_stated_noise = false;
  std::vector<std::string> metrics{};  // As they were typed, if any were.
  double not_found_rise = 0;           // As rise_of_not_found() gives it.
};

struct GateConclusion {
  enum class Answer : std::uint8_t { passed, failed, unjudged };

  Answer answer = Answer::passed;
  std::string reason{};          // Why a gate does not pass, and what would serve.
  TextTable::Cell headline{""};  // For people, whether or not there is a gate.
};

// `all` are named in the order in which they come.
GateConclusion conclude(std::span<const JudgedSeries> all, const GateTerms& terms);

}  // namespace latdb
