#pragma once

#include <set>

#include "ext/slice/run_contents.hpp"

namespace latdb {

// The samples of one block that a selection has kept so far.
struct SampleView {
  const RunContents::Part& part;
  const Columns& samples;           // The columns that the selection reads.
  std::vector<std::uint32_t> rows;  // Places in those.
  std::set<std::string> warnings{};
};

}  // namespace latdb
