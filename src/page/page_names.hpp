#pragma once

#include <span>
#include <string>
#include <vector>

#include "ext/base/rows.hpp"
#include "ext/values/time_zone.hpp"

namespace latdb {

// A name as the page shows it: without secrets, with control characters made visible, and shortened
// if it is very long.
std::string page_name(std::string_view name);
// The same for names that stand together, of which no two then look alike.
std::vector<std::string> distinct_page_names(std::span<const std::string> written);

// "2026-03-01 10:30 Europe/Berlin" for a run's time.
std::string page_date(const Value& date, const TimeZone& zone);

}  // namespace latdb
