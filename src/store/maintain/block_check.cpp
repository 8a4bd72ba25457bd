#include "src/store/maintain/block_check.hpp"

#include "ext/base/error.hpp"
#include "ext/stats/blob.hpp"

namespace latdb {
namespace {

bool cache_agrees(Block& cache, Block rows) {
  if (cache.ids() != rows.ids()) return false;
  for (std::size_t i = 0; i < sample_column_names.size(); ++i) {
    const auto column = static_cast<SampleColumn>(i);
    if (cache.numbers(column) != rows.numbers(column)) return false;
  }
  if (!cache.holds([](const std::string&) { return false; }))
    return true;  // It has no `extra` at all.
  const FieldFilter is_held = [&](const std::string& name) {
    return cache.holds([&](const std::string& other) { return other == name; });
  };
  return cache.fields(is_held) == rows.fields(is_held);
}

bool is_right(PartReader& reader, const Stretch& stretch) {
  try {
    Block block(reader.stored_block(stretch));
    if (stretch.is_packed()) {
      return block.holds([](const std::string&) { return true; }) &&
             describe_block(std::move(block).unpack(), BlockUse::packed) == stretch.block;
    }
    int agreeing = 0;
    int all = 0;
    reader.read_rows(stretch, [&](Samples rows) {
      ++all;
      if (describe_block(rows, BlockUse::cache) == stretch.block &&
          cache_agrees(block, Block(std::move(rows))))
        ++agreeing;
    });
    return all == 1 && agreeing == 1;
  } catch (const stats::BlobError&) {
    return false;
  } catch (const Error&) {
    return false;  // The rows have values that the block cannot have been made from.
  }
}

}  // namespace

BlocksState check_blocks(PartReader& reader, std::int64_t part) {
  BlocksState state = BlocksState::right;
  for (const Stretch& stretch : reader.every_stretch(part)) {
    if (!stretch.is_block() || is_right(reader, stretch)) continue;
    if (stretch.is_packed()) return BlocksState::lost;
    state = BlocksState::wrong_cache;
  }
  return state;
}

}  // namespace latdb
