#include "ext/stats/pool.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ext/stats/key_sort.hpp"

namespace latdb::stats {
namespace {

// The indexes of a section at which the wanted value may still be.
struct Candidates {
  const Section* section;
  std::uint64_t first;
  std::uint64_t end;
  Standing pivot;

  std::uint64_t size() const { return end - first; }
};

Number sample_pivot(const std::vector<Candidates>& parts, std::uint64_t index, std::uint64_t total,
                    PivotSampler& sampler) {
  std::vector<Number> sample(std::clamp<std::size_t>(parts.size() / 4, 7, 4096));
  auto part = parts.begin();
  std::uint64_t skipped = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const std::uint64_t position = sampler.position(i, sample.size(), total);
    for (; position - skipped >= part->size(); ++part) skipped += part->size();
    sample[i] = part->section->at(part->first + (position - skipped));
  }
  const auto aimed = static_cast<std::ptrdiff_t>(PivotSampler::aim(sample.size(), index, total));
  std::nth_element(sample.begin(), sample.begin() + aimed, sample.end());
  return sample.begin()[aimed];
}

}  // namespace

Distribution Pool::adopt(std::string blob) {
  // The views must point into the string's final place.
  std::forward_list<std::string> held;
  Distribution distribution(held.emplace_front(std::move(blob)));
  count_ = add_counts(count_, distribution.count());
  if (moments_) moments_->add(distribution.moments());
  blobs_.splice_after(blobs_.before_begin(), held);
  sections_.insert(sections_.end(), distribution.sections().begin(), distribution.sections().end());
  has_integer_ |= distribution.has_integer();
  return distribution;
}

void Pool::seal() {
  if (!loose_.empty()) adopt(encode_distribution(std::exchange(loose_, {})));
}

const Moments& Pool::moments() {
  seal();
  if (moments_) return *moments_;
  moments_ = std::make_unique<Moments>();
  for (const std::string& blob : blobs_) moments_->add(Distribution::moments_of(blob));
  return *moments_;
}

Number Pool::at_rank(std::uint64_t rank) {
  if (sections_.empty() && loose_.wide().empty()) {
    const Key key = selector_.select(loose_.keys(), rank - 1);
    return typed_as_input(Number::real(real_of_key(key)), has_integer());
  }
  seal();
  return typed_as_input(select_across_sections(rank - 1), has_integer_);
}

// Quickselect, in which partitioning a section is one look-up in its index.
Number Pool::select_across_sections(std::uint64_t index) const {
  if (sections_.size() == 1) return sections_[0].at(index);
  std::uint64_t total = count_;
  if (index == 0 || index == total - 1) {
    Number extreme = sections_[0].min();
    for (const Section& section : sections_) {
      extreme = index == 0 ? std::min(extreme, section.min()) : std::max(extreme, section.max());
    }
    return extreme;
  }

  std::vector<Candidates> parts;
  parts.reserve(sections_.size());
  for (const Section& section : sections_) parts.push_back({&section, 0, section.count(), {}});
  PivotSampler sampler;
  while (parts.size() > 1) {
    const Number pivot = sample_pivot(parts, index, total, sampler);
    Standing overall;
    for (Candidates& part : parts) {
      part.pivot = part.section->standing(pivot);
      if (part.pivot.below < part.first || part.pivot.at_or_below > part.end) {
        throw_damaged(BlobKind::distribution);
      }
      overall.below += part.pivot.below - part.first;
      overall.at_or_below += part.pivot.at_or_below - part.first;
    }
    if (overall.below == overall.at_or_below) throw_damaged(BlobKind::distribution);

    if (index < overall.below) {
      for (Candidates& part : parts) part.end = part.pivot.below;
      total = overall.below;
    } else if (index < overall.at_or_below) {
      return pivot;
    } else {
      for (Candidates& part : parts) part.first = part.pivot.at_or_below;
      index -= overall.at_or_below;
      total -= overall.at_or_below;
    }
    std::erase_if(parts, [](const Candidates& part) { return part.size() == 0; });
  }
  return parts[0].section->at(parts[0].first + index);
}

Standing Pool::standing(Number value) {
  seal();
  Standing overall;
  for (const Section& section : sections_) {
    const Standing part = section.standing(value);
    overall.below += part.below;
    overall.at_or_below += part.at_or_below;
  }
  return overall;
}

double Pool::tick() {
  seal();
  // The tick so far is step / 10^places.
  std::uint64_t step = 0;
  std::size_t places = 0;
  for (const Section& section : sections_) {
    if (!section.coding().is_decimal()) return 0;
    std::uint64_t other_step = section.step();
    std::size_t other_places = section.coding().id();
    if (other_step == 0) continue;
    if (step == 0 || other_places > places) {
      std::swap(step, other_step);
      std::swap(places, other_places);
    }
    // Only the remainder matters to the divisor, and keeping to it avoids overflow.
    for (; other_places < places; ++other_places) {
      other_step = low_word(Uint128{other_step} * 10 % step);
    }
    step = std::gcd(step, other_step);
  }
  return static_cast<double>(step) / exact_powers_of_ten[places];
}

std::string Pool::encode() {
  seal();
  if (blobs_.empty()) return {};
  if (std::next(blobs_.begin()) == blobs_.end()) return blobs_.front();

  // Where few values repeat, sorting them all by radix beats merging them with their counts.
  std::size_t distinct = 0;
  for (const Section& section : sections_) distinct += section.distinct();
  if (count() / 4 <= distinct) {
    ValueList values;
    values.reserve(count());
    for_each([&](Number value, std::uint64_t count) {
      for (; count > 0; --count) values.push(typed_as_input(value, has_integer_));
    });
    return encode_distribution(std::move(values));
  }
  DistributionBuilder builder;
  for_each([&](Number value, std::uint64_t count) { builder.add(value, count); });
  return std::move(builder).finish(has_integer_);
}

}  // namespace latdb::stats
