#pragma once

#include <set>

#include "ext/slice/run_contents.hpp"

namespace latdb {

// The samples of one block that a selection has kept so far.
struct SampleView {
  const RunContents::Part& part;
  Block& block;
  FieldColumns fields;              // Those of `extra` that the selection reads.
  std::vector<std::uint32_t> rows;  // Places in the block.
  std::set<std::string> warnings{};
};

}  // namespace latdb
