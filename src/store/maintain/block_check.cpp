#include "src/store/maintain/block_check.hpp"

#include "ext/base/error.hpp"
#include "ext/stats/blob.hpp"

namespace latdb {
namespace {

bool is_right(PartReader& reader, const Stretch& stretch) {
  try {
    const Columns samples = decode_block(reader.stored_block(stretch), ColumnChoice::whole_rows());
    if (describe_block(samples, stretch.block.use) != stretch.block) return false;
    if (stretch.is_packed()) return true;
    std::vector<bool> agree;
    reader.read_rows(
        stretch, [&](const Columns& rows) { agree.push_back(are_same_samples(rows, samples)); });
    return agree == std::vector{true};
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
