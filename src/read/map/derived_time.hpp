#pragma once

#include <optional>
#include <span>

#include "src/read/plan.hpp"

namespace latdb {

// A cell that cannot be used, and why.
struct BadCell {
  std::size_t column;
  std::string_view problem;
};

// Completes a `time` that takes several of a record's cells: a difference, a sum or a quotient.
// It comes as the wall column alone gave it, and is left empty if a part of it is missing.
std::optional<BadCell> derive_time(const Plan& plan, std::span<const Cell> cells, bool has_failed,
                                   std::optional<Number>& time);

}  // namespace latdb
