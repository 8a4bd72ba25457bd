#pragma once

// A block holds consecutive samples of one part as compressed columns. docs/blobs.md has the
// layout.

#include "ext/columns/columns.hpp"

namespace latdb {

// A cache stands beside its rows, and a packed block in their place. Both hold everything.
enum class BlockUse : std::uint8_t { cache, packed };

// A row of latdb_block.
struct StoredBlock {
  bool operator==(const StoredBlock&) const = default;

  std::int64_t first_id = 0;
  std::int64_t last_id = 0;
  std::int64_t size = 0;
  BlockUse use = BlockUse::cache;
  std::optional<double> min_ts{};
  std::optional<double> max_ts{};
  std::int64_t n_dated = 0;  // Samples with a ts.
  std::string ids{};         // Empty if they are consecutive.
  std::string data{};
};

// These take from one sample to a block's worth. If those have no ids, the block's count from 0.
// The first gives all but `ids` and `data`.
StoredBlock describe_block(const Columns& samples, BlockUse use);
StoredBlock encode_block(Columns samples, BlockUse use);

// Uses only `first_id`, `ids` and `data`. Throws BlobError at damage, and as cut_stored_extra().
Columns decode_block(const StoredBlock& block, const ColumnChoice& choice);

}  // namespace latdb
