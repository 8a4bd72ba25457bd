#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ext/stats/moments.hpp"
#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

class Distribution;

// What the logarithmic and the linear histogram share: counts of non-negative values by bucket,
// and exact moments. Memory depends on the occupied buckets, never on the number of values.
// Statistics need at least one value.
class Histogram {
 public:
  struct Bin {
    std::uint64_t bucket;
    std::uint64_t count;
    std::uint64_t cumulative;  // Including this bin.
  };

  // Reads either kind. Throws BlobError.
  static std::unique_ptr<Histogram> decode(std::string_view blob);
  virtual ~Histogram() = default;

  // Whether `add` can take the value. For a distribution, ask about its minimum and maximum.
  virtual bool accepts(Number value) const = 0;
  void add(Number value);
  void add(const Distribution& distribution);
  // Throws std::invalid_argument unless the buckets of the two line up.
  virtual void merge(const Histogram& other) = 0;

  std::uint64_t count() const { return moments_.count(); }
  const Moments& moments() const { return moments_; }
  // The occupied buckets, ascending.
  std::vector<Bin> bins() const;
  // A bucket's inclusive and exclusive bound. The latter may be infinite.
  virtual Number lower(std::uint64_t bucket) const = 0;
  virtual Number upper(std::uint64_t bucket) const = 0;
  virtual Number min() const = 0;
  virtual Number max() const = 0;

  // The kind and the settings, for messages.
  virtual std::string describe() const = 0;
  // The empty string if there are no values.
  virtual std::string encode() const = 0;

 protected:
  virtual void count_value(Number value, std::uint64_t count) = 0;

  void count_bucket(std::uint64_t bucket, std::uint64_t count) { counts_[bucket] += count; }
  // Joins each 2^doublings neighbouring buckets into one.
  void join_buckets(int doublings);
  // Adds `other`, whose buckets are joined in the same way first.
  void absorb(const Histogram& other, int doublings);
  [[noreturn]] void refuse_merge(const Histogram& other) const;

  // These handle the end of a blob: the moments and the buckets.
  std::string finish_blob(BlobWriter writer) const;
  void read_counts(BlobReader& reader, std::uint64_t last_bucket);

 private:
  std::unordered_map<std::uint64_t, std::uint64_t> counts_;
  Moments moments_;
};

}  // namespace latdb::stats
