#pragma once

#include "ext/explain/search.hpp"

namespace latdb::explain {

struct Standout {
  Terms terms;
  bool is_stretch = false;  // It blames no field, and only says when, and perhaps in which series.
  double evidence = 0;      // As the search has it, for ranking.
};

// The conditions that hold more than their share of head's slow samples, in the order in which to
// show them. Each stands out among the samples that those found before it leave.
std::vector<Standout> find_standouts(const SampleTable& table);

// Terms of other fields that head's samples meet nearly when, and only when, they meet `terms`.
std::vector<Terms> find_equivalents(const SampleTable& table, const Terms& terms);

}  // namespace latdb::explain
