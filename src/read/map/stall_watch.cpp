#include "src/read/map/stall_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

constexpr std::size_t slowest_kept = 4096;
constexpr std::size_t most_bins = 65'536;
// A stall lasts at least this many times the geometric mean of the latencies.
constexpr double least_stall_ratio = 20;

std::string rough_time(double seconds, std::string_view gap) {
  return seconds >= 100    ? fmt::format("{:.0f}{}s", seconds, gap)
         : seconds >= 1    ? fmt::format("{:.2g}{}s", seconds, gap)
         : seconds >= 1e-3 ? fmt::format("{:.0f}{}ms", seconds * 1e3, gap)
                           : fmt::format("{:.0f}{}us", std::ceil(seconds * 1e6), gap);
}

}  // namespace

void StallWatch::add(double start_s, std::optional<double> latency) {
  const double latency_s = latency.value_or(0);
  if (std::abs(start_s) + latency_s > 1e12) return;
  first_s_ = count_ == 0 ? start_s : std::min(first_s_, start_s);
  last_s_ = count_ == 0 ? start_s + latency_s : std::max(last_s_, start_s + latency_s);
  ++count_;
  if (latency) {
    ++timed_;
    log_latency_sum_ += std::log(latency_s + 1e-6);
  }

  if (slowest_.size() < slowest_kept || latency_s > slowest_.front().waited_s) {
    slowest_.push_back({start_s, start_s + latency_s, latency_s});
    std::ranges::push_heap(slowest_, std::greater(), &Stall::waited_s);
    if (slowest_.size() > slowest_kept) {
      std::ranges::pop_heap(slowest_, std::greater(), &Stall::waited_s);
      slowest_.pop_back();
    }
  }
  ++starts_[static_cast<std::int64_t>(std::floor(start_s / bin_s_))];
  while (starts_.size() > most_bins) {
    for (const auto& [bin, count] : std::exchange(starts_, {})) starts_[bin >> 1] += count;
    bin_s_ *= 2;
  }
}

// Requests that wait at the same time are in one.
std::vector<StallWatch::Stall> StallWatch::stalls() const {
  const double least_s =
      least_stall_ratio * std::exp(log_latency_sum_ / static_cast<double>(timed_));
  std::vector<Stall> requests = slowest_;
  std::ranges::sort(requests, {}, &Stall::start_s);
  std::vector<Stall> merged;
  for (const Stall& request : requests) {
    if (request.waited_s < least_s) continue;
    if (merged.empty() || request.start_s >= merged.back().end_s) {
      merged.push_back(request);
    } else {
      merged.back().end_s = std::max(merged.back().end_s, request.end_s);
      merged.back().waited_s += request.waited_s;
    }
  }
  return merged;
}

std::string StallWatch::remark() const {
  if (timed_ == 0) return {};
  const std::vector<Stall> all = stalls();
  std::vector<std::pair<std::int64_t, std::int64_t>> bins(starts_.begin(), starts_.end());
  std::ranges::sort(bins);

  // Only the bins that lie wholly within a stall count.
  std::vector<double> seconds;
  std::vector<double> sent;
  auto other_requests = static_cast<double>(count_);
  double other_seconds = last_s_ - first_s_;
  for (const Stall& stall : all) {
    const auto first = static_cast<std::int64_t>(std::floor(stall.start_s / bin_s_)) + 1;
    const auto end = std::max(first, static_cast<std::int64_t>(std::floor(stall.end_s / bin_s_)));
    seconds.push_back(static_cast<double>(end - first) * bin_s_);
    sent.push_back(0);
    for (auto bin = std::ranges::lower_bound(bins, std::pair(first, std::int64_t{0}));
         bin != bins.end() && bin->first < end; ++bin)
      sent.back() += static_cast<double>(bin->second);
    other_requests -= sent.back();
    other_seconds -= seconds.back();
  }
  if (other_seconds <= 0) return {};

  std::int64_t found = 0;
  double held_back = 0;
  double waited_s = 0;
  double longest_s = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double usual = seconds[i] * other_requests / other_seconds;
    // Requests sent at random also thin out now and then.
    if (usual - sent[i] <= std::max(usual / 2, 3 * std::sqrt(usual))) continue;
    ++found;
    held_back += usual - sent[i];
    waited_s += all[i].waited_s;
    longest_s = std::max(longest_s, all[i].end_s - all[i].start_s);
  }
  if (found == 0 || held_back < 0.01 * static_cast<double>(count_)) return {};
  return fmt::format(
      "{} {} held back about {} requests that would have seen {}, so high percentiles are too low "
      "(coordinated omission); --expected-interval {} adds such samples",
      found == 1 ? "one stall of" : with_commas(found) + " stalls of up to",
      rough_time(longest_s, " "), with_commas(std::llround(std::min(held_back, 1e18))),
      found == 1 ? "it" : "them", rough_time(waited_s / held_back, ""));
}

}  // namespace latdb
