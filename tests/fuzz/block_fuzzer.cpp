// An input that starts as a block does is one without its checksum, which is added here so that
// damage reaches the decoders. Any other is lines of `extra`, which must survive packing.

#include "ext/base/error.hpp"
#include "ext/columns/block.hpp"
#include "ext/stats/blob.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace latdb {
namespace {

void expect_round_trip(const Columns& samples) {
  const StoredBlock block = encode_block(samples, BlockUse::packed);
  expect(are_same_samples(decode_block(block, ColumnChoice::whole_rows()), samples),
         "packing keeps the samples");
}

// The ids, if any, follow the block after their own magic number.
void decode_damaged(std::string_view input) {
  const std::size_t ids = std::min(input.find("latI"), input.size());
  StoredBlock stored;
  stats::append_checksum(stored.data = input.substr(0, ids));
  if (ids < input.size()) stats::append_checksum(stored.ids = input.substr(ids));
  std::optional<Columns> samples;
  try {
    const Columns cut = decode_block(stored, {.fields = [](const std::string&) { return true; }});
    for (const auto& [name, field] : cut.fields) {
      field.json(0);
      field.json(cut.size() - 1);
    }
    samples = decode_block(stored, ColumnChoice::whole_rows());
  } catch (const stats::BlobError& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  } catch (const Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
  if (samples) expect_round_trip(*samples);
}

}  // namespace
}  // namespace latdb

void fuzz(std::string_view input) {
  using namespace latdb;
  if (input.starts_with("latB")) return decode_damaged(input);
  Columns samples;
  for (const std::string_view line : split(input, '\n')) {
    if (samples.fills_block()) break;
    samples.ids.push_back(static_cast<std::int64_t>(samples.row_count++));
    samples.extra.push(line);
  }
  expect_round_trip(samples);
}
