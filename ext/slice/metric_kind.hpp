#pragma once

#include <string_view>

#include "ext/stats/gate/metric.hpp"

namespace latdb {

// What a field that is no time measures, as far as its name tells. docs/slices.md has examples.
stats::Metric metric_named(std::string_view name);

}  // namespace latdb
