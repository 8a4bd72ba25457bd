#pragma once

// A block holds consecutive samples of one part as compressed columns. docs/blobs.md has the
// layout.

#include <memory>

#include "ext/columns/shredding.hpp"

namespace latdb {

// A cache stands beside the rows, and leaves out what only they need to hold. A packed block holds
// everything.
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

// These take at least one sample. The first gives all but `ids` and `data`.
StoredBlock describe_block(const Samples& samples, BlockUse use);
StoredBlock encode_block(Samples samples, BlockUse use);

// Samples whose columns are decoded when they are asked for, whether they come from a block or from
// rows. Whatever meets damage throws BlobError.
class Block {
 public:
  // Uses only `first_id`, `ids` and `data`.
  explicit Block(StoredBlock stored);
  explicit Block(Samples samples);

  // Its rows, and the samples that they stand for. See Samples::counts.
  std::size_t size() const { return size_; }
  std::int64_t total() const;
  bool is_counted() const { return !samples_.counts.empty(); }
  std::int64_t count(std::size_t row) const { return samples_.count(row); }

  const std::vector<std::int64_t>& ids();
  const Numbers& numbers(SampleColumn column);

  // False if this is a cache that has left out such a field.
  bool holds(const FieldFilter& is_wanted) const;
  // Those that it holds. Throws, naming the sample, if an `extra` is not a JSON object.
  FieldColumns fields(const FieldFilter& is_wanted);

  // These are not for a cache.
  const Texts& extra();
  Samples unpack() &&;

 private:
  std::optional<std::string_view> column(std::string_view name) const;
  void decode_whole_extra(std::string_view bytes);

  std::unique_ptr<const StoredBlock> stored_;
  std::vector<std::pair<std::string_view, std::string_view>> columns_;  // Names and bytes.
  std::size_t size_ = 0;
  Samples samples_;  // As far as they have been decoded.
};

// Passes on `samples` with a row for each, a block's worth at a time.
void spell_out(const Samples& samples, const std::function<void(const Samples&)>& use);

}  // namespace latdb
