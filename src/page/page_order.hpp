#pragma once

#include "src/page/page_clock.hpp"

namespace latdb {

// For the series that the clock does not show in every run: by series and run, a `SampleOrder`
// of at most `stretches`. Null for the samples of a histogram, which have no order.
std::vector<JsonItems> page_orders(const PageSubject& subject, std::span<const PageSeries> series,
                                   SeriesPass& pass, const PageClock& clock, std::size_t stretches);

}  // namespace latdb
