// The texts that the Android Runtime prints for a histogram, without the final newline.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace latdb::stats {

class LinearHistogram;

// Such as "1.500ms" and "3KB", truncated.
std::string art_duration(std::uint64_t nanoseconds);
std::string art_size(std::uint64_t bytes);

// The values are microseconds. `interval` is the central share of them whose range is shown.
std::string art_summary(const LinearHistogram& histogram, std::string_view name, double interval);
// The values are bytes. `histogram` is null where there are none.
std::string art_memory(const LinearHistogram* histogram, std::string_view name);
std::string art_dump(const LinearHistogram& histogram);
std::string art_cumulative(const LinearHistogram& histogram);

}  // namespace latdb::stats
