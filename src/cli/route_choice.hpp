#pragma once

#include "ext/slice/selection.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// Has `selection` join the series of `runs` that were named before their route was known. If it
// `is_judged`, by a gate or an objective, it also leaves out the requests for no route. Returns
// what to say of those.
std::string follow_routes(Database& database, std::span<const std::string> runs,
                          Selection& selection, bool is_judged = false);

// By how much (not found) is a larger part of the requests of `head` than of `base`, from -1 to 1.
double rise_of_not_found(Database& database, const std::string& base, const std::string& head);

}  // namespace latdb
