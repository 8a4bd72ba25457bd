// An input that starts as a block does is one without its checksum, which is added here so that
// damage reaches the decoders. Any other is lines of `extra`, which must survive packing.

#include "ext/base/error.hpp"
#include "ext/columns/block.hpp"
#include "ext/stats/blob.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace latdb {
namespace {

void expect_round_trip(Samples samples) {
  Samples back = Block(encode_block(samples, BlockUse::packed)).unpack();
  for (Samples* const each : {&samples, &back}) each->extra.pad_to(each->size());
  expect(back.ids == samples.ids && back.extra == samples.extra, "packing keeps ids and extra");
  for (std::size_t column = 0; column < samples.numbers.size(); ++column) {
    for (std::size_t row = 0; row < samples.size(); ++row) {
      expect(back.numbers[column].find(row) == samples.numbers[column].find(row),
             "packing keeps numbers");
    }
  }
}

// The ids, if any, follow the block after their own magic number.
void decode_block(std::string_view input) {
  const std::size_t ids = std::min(input.find("latI"), input.size());
  StoredBlock stored;
  stats::append_checksum(stored.data = input.substr(0, ids));
  if (ids < input.size()) stats::append_checksum(stored.ids = input.substr(ids));
  std::optional<Samples> samples;
  try {
    Block block(stored);
    for (const auto& [name, field] : block.fields([](const std::string&) { return true; })) {
      field.json(0);
      field.json(block.size() - 1);
    }
    samples = std::move(block).unpack();
  } catch (const stats::BlobError& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  } catch (const Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal gives its cause");
  }
  if (samples) expect_round_trip(std::move(*samples));
}

}  // namespace
}  // namespace latdb

void fuzz(std::string_view input) {
  using namespace latdb;
  if (input.starts_with("latB")) return decode_block(input);
  Samples samples;
  for (const std::string_view line : split(input, '\n')) {
    if (samples.is_full()) break;
    samples.ids.push_back(std::ssize(samples.ids));
    samples.extra.push(line);
  }
  expect_round_trip(std::move(samples));
}
