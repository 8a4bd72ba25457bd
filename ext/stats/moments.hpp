#pragma once

#include <cstdint>

#include "ext/stats/blob.hpp"
#include "ext/stats/numbers/fixed_point.hpp"
#include "ext/stats/numbers/number.hpp"

namespace latdb::stats {

// What a variance is divided by: n, or n - 1.
enum class Divisor { population, sample };

// The count, sum and sum of squares of some numbers, without any rounding. So the results depend
// only on which numbers are in, never on their order, their grouping or what has been removed.
class Moments {
 public:
  void add(Number value) { add_to_batch(batch_, count_, value, 1); }
  // `for_each` is given a function to call with each number and its count. The running sums stay
  // in registers meanwhile.
  template <class ForEach>
  [[gnu::flatten]] void add_each(ForEach for_each) {
    Batch batch = batch_;
    std::uint64_t total = count_;
    for_each([&](Number value, std::uint64_t count) { add_to_batch(batch, total, value, count); });
    batch_ = batch;
    count_ = total;
  }
  void add(const Moments& other);
  // Take out what was added by the matching call.
  void remove(Number value);
  void remove(const Moments& other);

  std::uint64_t count() const { return count_; }
  // An integer when whole and within 64 bits.
  Number sum() const;
  // Needs one value. A whole sum is rounded to a double before the division, any other after it.
  double mean() const;
  // These need one value for a population, two for a sample.
  double variance(Divisor divisor) const { return exact_variance(divisor).to_double(); }
  double deviation(Divisor divisor) const { return exact_variance(divisor).square_root(); }

  static Moments read(BlobReader& reader);
  void write(BlobWriter& writer) const;

  // A signed power of two. Exponents are multiples of 8, so that neighbouring values share a unit,
  // and the sign takes the lowest bit, so that units compare in one step.
  struct Unit {
    int code = 0;

    int exponent() const { return code & ~7; }
    bool is_negative() const { return (code & 1) != 0; }
  };

  // A number as digits * unit.
  struct Term {
    explicit Term(Number value) {
      if (value.is_integer()) {
        digits = magnitude(value.as_integer());
        unit.code = value.as_integer() < 0 ? 1 : 0;
        return;
      }
      constexpr std::uint64_t implicit_bit = std::uint64_t{1} << 52;
      const auto bits = std::bit_cast<std::uint64_t>(value.as_real());
      const auto biased = static_cast<int>(bits >> 52 & 0x7ff);
      const int last_place = biased == 0 ? -1074 : biased - 1075;
      digits = ((bits & (implicit_bit - 1)) | (biased == 0 ? 0 : implicit_bit)) << (last_place & 7);
      unit.code = (last_place & ~7) | static_cast<int>(bits >> 63);
    }

    std::uint64_t digits = 0;
    Unit unit;
  };

 private:
  // Terms of one unit, such as all non-negative integers, summed in plain integers.
  struct Batch {
    void add(std::uint64_t digits, std::uint64_t count) {
      const Uint128 square = Uint128{digits} * digits;
      sum += Uint128{digits} * count;
      squares_low += Uint128{low_word(square)} * count;
      squares_high += Uint128{high_word(square)} * count;
    }

    Uint128 sum = 0;
    Uint128 squares_low = 0;
    Uint128 squares_high = 0;
    Unit unit;
  };

  struct SignedSum {
    FixedPoint size;
    bool is_negative;
  };

  void add_to_batch(Batch& batch, std::uint64_t& total, Number value, std::uint64_t count) {
    total = add_counts(total, count);
    const Term term(value);
    if (term.unit.code != batch.unit.code) {
      add_to_sums(batch);
      batch = {0, 0, 0, term.unit};
    }
    batch.add(term.digits, count);
  }
  void add_to_sums(Batch batch) const;
  // Empties the pending batch into the wide sums.
  void settle() const;
  SignedSum signed_sum() const;
  Leading exact_variance(Divisor divisor) const;

  mutable Batch batch_;
  mutable FixedPoint positives_;
  mutable FixedPoint negatives_;
  mutable FixedPoint squares_;
  std::uint64_t count_ = 0;
};

}  // namespace latdb::stats
