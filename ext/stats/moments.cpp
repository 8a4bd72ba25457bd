#include "ext/stats/moments.hpp"

namespace latdb::stats {

void Moments::add_to_sums(Batch batch) const {
  (batch.unit.is_negative() ? negatives_ : positives_).add(batch.sum, batch.unit.exponent());
  squares_.add(batch.squares_low, 2 * batch.unit.exponent());
  squares_.add(batch.squares_high, 2 * batch.unit.exponent() + 64);
}

void Moments::settle() const {
  if (batch_.sum == 0) return;
  add_to_sums(batch_);
  batch_ = {};
}

void Moments::add(const Moments& other) {
  count_ = add_counts(count_, other.count_);
  other.settle();
  positives_.add(other.positives_);
  negatives_.add(other.negatives_);
  squares_.add(other.squares_);
}

void Moments::remove(Number value) {
  settle();
  const Term term(value);
  (term.unit.is_negative() ? negatives_ : positives_).subtract(term.digits, term.unit.exponent());
  squares_.subtract(Uint128{term.digits} * term.digits, 2 * term.unit.exponent());
  --count_;
}

void Moments::remove(const Moments& other) {
  settle();
  other.settle();
  positives_.subtract(other.positives_);
  negatives_.subtract(other.negatives_);
  squares_.subtract(other.squares_);
  count_ -= other.count_;
}

Moments::SignedSum Moments::signed_sum() const {
  settle();
  const bool is_negative = positives_.is_less_than(negatives_);
  SignedSum total{is_negative ? negatives_ : positives_, is_negative};
  total.size.subtract(is_negative ? positives_ : negatives_);
  return total;
}

Number Moments::sum() const {
  const SignedSum total = signed_sum();
  const Leading size = total.size.leading();
  if (size.bits == 0) return Number::integer(0);
  if (total.size.is_whole() && size.exponent < -64) {
    const auto whole = static_cast<std::int64_t>(size.bits >> -size.exponent);
    return Number::integer(total.is_negative ? -whole : whole);
  }
  return Number::real(total.is_negative ? -size.to_double() : size.to_double());
}

double Moments::mean() const {
  const SignedSum total = signed_sum();
  const Leading size = total.size.leading();
  const bool could_be_of_integers = total.size.is_whole() && size.exponent < 0;
  const double mean = could_be_of_integers ? size.to_double() / static_cast<double>(count_)
                                           : size.divided_by(count_).to_double();
  return total.is_negative ? -mean : mean;
}

Leading Moments::exact_variance(Divisor divisor) const {
  const FixedPoint sum_squared = signed_sum().size.squared();
  FixedPoint spread = squares_.times(count_);
  // No real values give a negative variance.
  if (spread.is_less_than(sum_squared)) throw BlobError("damaged: its sums are impossible");
  spread.subtract(sum_squared);
  return spread.leading().divided_by(count_).divided_by(divisor == Divisor::sample ? count_ - 1
                                                                                   : count_);
}

Moments Moments::read(BlobReader& reader) {
  Moments moments;
  moments.count_ = reader.varint(max_count);
  const bool is_negative = reader.varint(1) != 0;
  (is_negative ? moments.negatives_ : moments.positives_) = FixedPoint::read(reader, 1);
  moments.squares_ = FixedPoint::read(reader, 2);
  return moments;
}

void Moments::write(BlobWriter& writer) const {
  const SignedSum total = signed_sum();
  writer.varint(count_);
  writer.varint(total.is_negative ? 1 : 0);
  total.size.write(writer);
  squares_.write(writer);
}

}  // namespace latdb::stats
