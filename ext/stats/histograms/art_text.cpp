#include "ext/stats/histograms/art_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "ext/stats/histograms/linear_histogram.hpp"

namespace latdb::stats {
namespace {

struct ArtUnit {
  std::uint64_t size;
  const char* name;
};

ArtUnit natural_unit(std::uint64_t nanoseconds) {
  if (nanoseconds >= 1'000'000'000) return {1'000'000'000, "s"};
  if (nanoseconds >= 1'000'000) return {1'000'000, "ms"};
  if (nanoseconds >= 1'000) return {1'000, "us"};
  return {1, "ns"};
}

std::string in_unit(std::uint64_t nanoseconds, ArtUnit unit) {
  std::string text = std::to_string(nanoseconds / unit.size);
  if (const std::uint64_t rest = nanoseconds % unit.size; rest != 0) {
    std::string decimals = std::to_string(1000 + rest * 1000 / unit.size);
    decimals.front() = '.';
    text += decimals;
  }
  return text + unit.name;
}

std::uint64_t truncated(double value) {
  if (!(value >= 0 && value < 0x1p64)) throw std::range_error("a figure is too large to print");
  return static_cast<std::uint64_t>(value);
}

std::uint64_t truncated(Number value) {
  return value.is_integer() ? static_cast<std::uint64_t>(value.as_integer())
                            : truncated(value.as_real());
}

std::uint64_t to_nanoseconds(double microseconds) { return truncated(microseconds * 1000); }

// As C's %g in the "C" locale.
std::string percent_text(double share) {
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size(), share * 100,
                                  std::chars_format::general, 6)
                        .ptr;
  return std::string(text.data(), end) + "%";
}

}  // namespace

std::string art_duration(std::uint64_t nanoseconds) {
  return nanoseconds == 0 ? "0" : in_unit(nanoseconds, natural_unit(nanoseconds));
}

std::string art_size(std::uint64_t bytes) {
  if (bytes >= 1 << 30) return std::to_string(bytes >> 30) + "GB";
  if (bytes >= 2 << 20) return std::to_string(bytes >> 20) + "MB";
  if (bytes >= 3 << 10) return std::to_string(bytes >> 10) + "KB";
  return std::to_string(bytes) + "B";
}

std::string art_summary(const LinearHistogram& histogram, std::string_view name, double interval) {
  const double mean = histogram.moments().mean();
  const ArtUnit unit = natural_unit(to_nanoseconds(mean));
  const auto shown = [&](double value) { return in_unit(to_nanoseconds(value), unit); };
  const double tail = (1 - interval) / 2;
  return std::string(name) +
         ":\tSum: " + art_duration(to_nanoseconds(histogram.moments().sum().as_real())) + " " +
         percent_text(interval) + " C.I. " + shown(histogram.percentile(tail)) + "-" +
         shown(histogram.percentile(std::min(tail + interval, 1.0))) + " Avg: " + shown(mean) +
         " Max: " + shown(histogram.max().as_real());
}

std::string art_memory(const LinearHistogram* histogram, std::string_view name) {
  if (histogram == nullptr) return std::string(name) + ": <no data>";
  return std::string(name) + ": Avg: " + art_size(truncated(histogram->moments().mean())) +
         " Max: " + art_size(truncated(histogram->max())) +
         " Min: " + art_size(truncated(histogram->min()));
}

std::string art_dump(const LinearHistogram& histogram) {
  std::string text;
  for (const Histogram::Bin& bin : histogram.bins()) {
    if (!text.empty()) text += ',';
    text.append(std::to_string(bin.bucket * histogram.width())).append(":");
    text.append(std::to_string(bin.count));
  }
  return text;
}

std::string art_cumulative(const LinearHistogram& histogram) {
  std::string text = "0: 0\t0%";
  const auto total = static_cast<double>(histogram.count());
  for (const Histogram::Bin& bin : histogram.bins()) {
    text.append("\n").append(std::to_string((bin.bucket + 1) * histogram.width())).append(": ");
    text.append(std::to_string(bin.cumulative)).append("\t");
    text.append(percent_text(static_cast<double>(bin.cumulative) / total));
  }
  return text;
}

}  // namespace latdb::stats
