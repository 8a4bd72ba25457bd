#pragma once

#include "src/read/reading.hpp"

namespace latdb {

// HdrHistogram's formats state no unit, but some tools that write them have only one. Throws if
// neither that nor --unit gives it.
Unit unit_of_histograms(const Reading& reading);

}  // namespace latdb
