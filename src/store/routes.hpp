#pragma once

#include "src/read/routes/routes.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// With a `run`, which is to grow, its names count towards the limit on names.
Routes load_routes(Database& database, std::optional<RunId> run = std::nullopt);
// Puts `routes` in the place of the stored ones.
void store_routes(Database& database, const Routes& routes);
// Adds those that `to` lacks.
void copy_routes(Database& from, Database& to);
// Removes a route, and with a learned one those below it. Returns whether there was one.
bool remove_route(Database& database, const std::string& route);

// For each series of the `runs` that was named before its route was known, that route. It must be
// the name of another of their series.
StringMap late_routes(Database& database, std::span<const std::string> runs);

}  // namespace latdb
