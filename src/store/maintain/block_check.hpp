#pragma once

#include "ext/columns/part_reader.hpp"

namespace latdb {

enum class BlocksState : std::uint8_t {
  right,
  wrong_cache,  // A cached block is damaged, or differs from its rows.
  lost,         // A packed block is damaged.
};

BlocksState check_blocks(PartReader& reader, std::int64_t part);

}  // namespace latdb
