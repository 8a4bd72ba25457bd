#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ext/base/text.hpp"

namespace latdb {

struct HdrBucket {
  Number value;  // The highest that falls in it, which is what HdrHistogram reports.
  std::int64_t count = 0;
};

// The buckets that are not empty, from a compressed HdrHistogram of any version in base 64. Throws
// the cause if it is damaged.
std::vector<HdrBucket> decode_hdr_histogram(std::string_view base64);

}  // namespace latdb
