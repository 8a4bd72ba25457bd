#include "ext/stats/distribution.hpp"

#include <algorithm>
#include <stdexcept>

namespace latdb::stats {

std::string encode_distribution(ValueList values) {
  if (KeyBuffer& keys = values.keys(); !values.wide().empty()) {
    const Key* const end = std::remove(keys.begin(), keys.end(), ValueList::wide_mark);
    keys.resize(static_cast<std::size_t>(end - keys.begin()));
  }
  const Coding coding = Coding::recode(values.keys());
  return encode_sorted(sort_keys(coding, std::move(values.keys())),
                       sort_keys(Coding(), std::move(values.wide())), values.has_integer());
}

std::string encode_sorted(const SortedKeys& ordinary, const SortedKeys& wide, bool has_integer) {
  if (ordinary.keys.empty() && wide.keys.empty()) return {};
  if (const std::optional<SortedKeys> counted = with_counts(ordinary))
    return encode_sorted(*counted, wide, has_integer);
  Moments moments;
  for (const SortedKeys* sorted : {&ordinary, &wide}) {
    moments.add_each([sorted, coding = sorted->coding](auto add) {
      sorted->for_each([&](Key key, std::uint64_t count) { add(coding.value(key), count); });
    });
  }

  BlobWriter writer(BlobKind::distribution);
  writer.varint(has_integer ? 1 : 0);
  moments.write(writer);
  writer.varint(ordinary.keys.empty() || wide.keys.empty() ? 1 : 2);
  if (!ordinary.keys.empty()) Section::write(writer, ordinary);
  if (!wide.keys.empty()) Section::write(writer, wide);
  return std::move(writer).finish();
}

void DistributionBuilder::Tally::add(Key key, std::uint64_t count) {
  entries_.push_back({key, count});
  // Compacting at each doubling keeps memory proportional to the distinct values.
  if (entries_.size() >= 2 * compacted_ + 4096) compact();
}

void DistributionBuilder::Tally::compact() {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.key < b.key; };
  const auto fresh = entries_.begin() + static_cast<std::ptrdiff_t>(compacted_);
  // Entries mostly arrive in long ascending stretches, which suit a merge sort.
  if (!std::is_sorted(fresh, entries_.end(), by_key)) {
    std::stable_sort(fresh, entries_.end(), by_key);
  }
  std::inplace_merge(entries_.begin(), fresh, entries_.end(), by_key);

  compacted_ = 0;
  for (const Entry entry : entries_) {
    if (compacted_ > 0 && entries_[compacted_ - 1].key == entry.key) {
      entries_[compacted_ - 1].count = add_counts(entries_[compacted_ - 1].count, entry.count);
    } else {
      entries_[compacted_++] = entry;
    }
  }
  entries_.resize(compacted_);
}

SortedKeys DistributionBuilder::Tally::sorted() && {
  compact();
  SortedKeys sorted;
  sorted.keys.reserve(entries_.size());
  sorted.counts.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    sorted.keys.push_back(entry.key);
    sorted.counts.push_back(entry.count);
  }
  return sorted;
}

void DistributionBuilder::add(Number value, std::uint64_t count) {
  if (is_wide(value)) {
    wide_.add(wide_integer(value), count);
  } else {
    ordinary_.add(key_of_real(value.as_real()), count);
  }
}

std::string DistributionBuilder::finish(bool has_integer) && {
  SortedKeys ordinary = std::move(ordinary_).sorted();
  ordinary.coding = Coding::recode(ordinary.keys);
  return encode_sorted(ordinary, std::move(wide_).sorted(), has_integer);
}

void CountedValues::add(Number value, std::int64_t count) {
  builder_.add(value, static_cast<std::uint64_t>(count));
  size_ += count;
  has_integer_ |= value.is_integer();
}

std::string CountedValues::joined_to(std::string_view others) && {
  if (!others.empty()) {
    const Distribution plain(others);
    plain.for_each([&](Number value, std::uint64_t count) { builder_.add(value, count); });
    has_integer_ |= plain.has_integer();
  }
  return std::move(builder_).finish(has_integer_);
}

Distribution::Distribution(std::string_view blob)
    : Distribution(BlobReader(blob, BlobKind::distribution)) {}

Distribution::Distribution(BlobReader reader)
    : has_integer_(reader.varint(1) != 0),
      moments_(Moments::read(reader)),
      section_count_(reader.varint(2)) {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < section_count_; ++i) {
    sections_[i] = Section(reader);
    total += sections_[i].count();
  }
  reader.require(total > 0 && total == count());
  reader.require_end();
}

Moments Distribution::moments_of(std::string_view blob) {
  constexpr std::size_t magic_and_version = 5;
  BlobReader reader = BlobReader::within(blob.substr(magic_and_version), BlobKind::distribution);
  reader.varint();  // Whether it has an integer.
  return Moments::read(reader);
}

Number Distribution::min() const {
  return typed_as_input(std::min(sections().front().min(), sections().back().min()), has_integer_);
}

Number Distribution::max() const {
  return typed_as_input(std::max(sections().front().max(), sections().back().max()), has_integer_);
}

std::uint64_t Distribution::count_at_or_below(Number value) const {
  std::uint64_t count = 0;
  for (const Section& section : sections()) count += section.standing(value).at_or_below;
  return count;
}

std::string Distribution::scaled(int power) const {
  DistributionBuilder builder;
  bool has_integer = false;
  for (const Section& section : sections()) {
    section.for_each([&](Key key, std::uint64_t count) {
      Decimal decimal = section.coding().decimal(key);
      decimal.exponent += power;
      const auto value = decimal.to_number();
      if (!value) {
        throw std::range_error(number_to_text(section.coding().value(key)) + " times 10^" +
                               std::to_string(power) + " is out of range");
      }
      has_integer |= value->is_integer();
      builder.add(*value, count);
    });
  }
  return std::move(builder).finish(has_integer);
}

}  // namespace latdb::stats
