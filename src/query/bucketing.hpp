#pragma once

#include <span>
#include <vector>

#include "ext/stats/histograms/decade_scale.hpp"
#include "src/render/bars.hpp"

// Buckets that the times of one series in several runs share, for `hist` and `html`.
namespace latdb {

// The finest scale that covers the times in `most` buckets, or in fewer if they are few.
stats::DecadeScale fitting_scale(std::span<stats::Pool> sides, int most);

std::vector<Bars::Bucket> decade_buckets(std::span<stats::Pool> sides,
                                         const stats::DecadeScale& scale);
// ART's buckets: `width_us` wide, doubled until a hundred of them reach the longest time.
std::vector<Bars::Bucket> linear_buckets(std::span<stats::Pool> sides, stats::Number width_us);

}  // namespace latdb
