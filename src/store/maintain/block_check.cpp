#include "src/store/maintain/block_check.hpp"

#include "ext/base/error.hpp"
#include "ext/stats/blob.hpp"

namespace latdb {
namespace {

bool is_right(PartReader& reader, const Portion& portion) {
  try {
    const Columns samples = decode_block(reader.stored_block(portion), ColumnChoice::whole_rows());
    if (describe_block(samples, portion.block.use) != portion.block) return false;
    if (portion.is_packed()) return true;
    std::vector<bool> agree;
    reader.read_rows(
        portion, [&](const Columns& rows) { agree.push_back(are_same_samples(rows, samples)); });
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
  for (const Portion& portion : reader.every_portion(part)) {
    if (!portion.is_block() || is_right(reader, portion)) continue;
    if (portion.is_packed()) return BlocksState::lost;
    state = BlocksState::wrong_cache;
  }
  return state;
}

}  // namespace latdb
