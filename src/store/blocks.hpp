#pragma once

// Writing latdb_block. These need the triggers off.

#include "ext/columns/part_reader.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// Fewer rows than this are read about as fast as a block, so no cache starts with so few.
constexpr std::size_t least_cached_samples = 256;

void insert_block(Database& database, std::int64_t part, StoredBlock block);

// Replaces the part's blocks from `first_id` on with as few as will hold their samples. A cache
// takes in the rows that had none.
void encode_again(Database& database, PartReader& reader, std::int64_t part, std::int64_t first_id,
                  BlockUse use);

// Gives the rows of `parts` that no block covers their blocks. The parts must have distributions.
void cache_blocks(Database& database, std::span<const std::int64_t> parts);

// The same for every part that has distributions. It turns the triggers off itself.
void cache_all_blocks(Database& database);

}  // namespace latdb
