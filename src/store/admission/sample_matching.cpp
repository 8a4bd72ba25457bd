#include "src/store/admission/sample_matching.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "src/read/routes/path.hpp"

namespace latdb {
namespace {

std::uint64_t hash_of_text(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace

SeriesHash::SeriesHash(const SeriesKey& key) {
  const std::uint64_t unnamed =
      hash_of_text(key.labels, static_cast<std::uint64_t>(key.seq_len.value_or(-1)));
  const bool is_route = path_start(key.name) != std::string_view::npos ||
                        key.name == not_found_name || key.name == other_name;
  whole = hash_of_text(key.name, unnamed);
  lasting = is_route ? unnamed : whole;
}

SampleHash::SampleHash(SeriesHash series, const Sample& sample) {
  const auto real = [](const std::optional<Number>& value) {
    return value ? value->as_real() : -1;
  };
  const double ts = sample.ts.value_or(-1);
  const std::uint64_t seed =
      hash_of_text(sample.extra, XXH3_64bits_withSeed(&ts, sizeof ts, series.lasting));
  const std::array numbers{real(sample.wall_us),
                           real(sample.kernel_us),
                           real(sample.mem_read),
                           real(sample.mem_write),
                           static_cast<double>(sample.sample_id.value_or(-1)),
                           sample.failed ? 1.0 : 0.0};
  request = static_cast<std::uint32_t>(seed);
  all = XXH3_64bits_withSeed(numbers.data(), sizeof numbers, seed);
}

void SampleIndex::add(SeriesHash series, SampleHash hash) {
  if (series_from_.empty() || series_from_.rbegin()->second != series.whole)
    series_from_[next_position_] = series.whole;
  entries_.push_back({hash.all, hash.request, next_position_++});
}

SampleIndex::Match SampleIndex::take(SampleHash hash) {
  const auto key_of = [](const auto& hashed) { return std::pair(hashed.request, hashed.all); };
  if (is_taken_.size() < entries_.size()) {
    std::ranges::sort(entries_, {},
                      [&](const Entry& entry) { return std::pair(key_of(entry), entry.position); });
    is_taken_.resize(entries_.size());
  }
  const auto is_passed = [&](const Entry& entry) {
    return key_of(entry) == key_of(hash)
               ? is_taken_[static_cast<std::size_t>(&entry - entries_.data())]
               : key_of(entry) < key_of(hash);
  };
  const auto next = static_cast<std::size_t>(std::ranges::partition_point(entries_, is_passed) -
                                             entries_.begin());
  const auto is_namesake = [&](std::size_t i) {
    return i < entries_.size() && entries_[i].request == hash.request;
  };
  const auto is_equal = [&](std::size_t i) {
    return is_namesake(i) && entries_[i].all == hash.all;
  };
  const bool was_taken = next > 0 && is_equal(next - 1);
  if (!is_equal(next))
    return {std::nullopt, was_taken, is_namesake(next) || (next > 0 && is_namesake(next - 1))};
  is_taken_[next] = true;
  const std::uint32_t position = entries_[next].position;
  return {position, was_taken || is_equal(next + 1), false,
          std::prev(series_from_.upper_bound(position))->second};
}

void Resemblance::add(SeriesHash offered, const Sample& sample, SampleHash hash,
                      SampleIndex::Match match) {
  const std::uint64_t series = match.position ? match.series : offered.whole;
  repeated += match.is_repeated ? 1 : 0;
  const auto last = last_matches_.find(series);
  if (!match.position) {
    request_chain_.gaps += match.has_namesake ? 1 : 0;
    if (last != last_matches_.end()) last->second.was_offered_last = false;
    return;
  }
  ++matched;
  undated_ += sample.ts ? 0 : 1;
  const double time = sample.wall_us ? sample.wall_us->as_real() : -1;
  if (sample.wall_us && times_.size() < telling_times) times_.insert(time);
  std::optional<double> opening_time = time;
  if (last != last_matches_.end()) {
    const LastMatch& before = last->second;
    const bool was_stored_last = before.position == *match.position - 1;
    stored_chain_.add(was_stored_last, before.time, time);
    offered_chain_.add(before.was_offered_last, before.time, time);
    common_chain_.add(was_stored_last && before.was_offered_last, before.time, time);
    request_chain_.add(/*follows=*/true, before.time, time);
    opening_time = before.opening_time;
    if (!was_stored_last || !before.was_offered_last) {
      ++breaks;
      opening_time.reset();
    } else if (before.hash != hash.all) {
      ++in_order;
    }
  }
  if (opening_time.value_or(time) != time && !begins_with_variety())
    further_times_.emplace(series, time);
  last_matches_[series] = {*match.position, hash.all, time, opening_time};
}

void Resemblance::Chain::add(bool follows, double last_time, double time) {
  gaps += follows ? 0 : 1;
  if (!follows || time == last_time) return;
  ++links;
  if (times.size() < telling_times) times.insert(time);
}

bool Resemblance::Chain::is_beyond_chance() const {
  constexpr std::int64_t links_for_each_gap = 8;
  return links >= links_for_each_gap * std::max<std::int64_t>(gaps, 1) &&
         times.size() == telling_times;
}

// A log that is busy enough to have all of another's samples by chance has many of them twice.
bool Resemblance::is_interleaved() const {
  return is_dated() && repeated * 4 <= matched &&
         (stored_chain_.is_beyond_chance() || offered_chain_.is_beyond_chance() ||
          request_chain_.is_beyond_chance());
}

// Without dates, a program that writes the same cycle again and again would pass for a replay.
bool Resemblance::is_beyond_chance() const {
  return common_chain_.is_beyond_chance() && (is_dated() || repeated * 2 <= matched);
}

}  // namespace latdb
