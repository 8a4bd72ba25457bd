#include "src/store/routes.hpp"

#include <algorithm>
#include <array>

#include "ext/base/limits.hpp"
#include "src/read/sink.hpp"

namespace latdb {
namespace {

constexpr std::array<std::string_view, 4> route_kinds{"seen", "learned", "removed", "given"};

Routes::Kind kind_called(std::string_view name) {
  return static_cast<Routes::Kind>(std::ranges::find(route_kinds, name) - route_kinds.begin());
}

}  // namespace

Routes load_routes(Database& database, std::optional<RunId> run) {
  Routes routes;
  database.for_each("SELECT route, kind, requests FROM latdb_route", {},
                    [&](std::span<const Value> row) {
                      routes.add(row[0].text(), {kind_called(row[1].text()), row[2].integer()});
                    });
  if (!run) return routes;
  // A path that is no route now was named before its route was learned.
  database.for_each(
      "SELECT DISTINCT name FROM latdb_series WHERE run_id = ?1 AND name NOT IN (?2, ?3) "
      "AND (name NOT GLOB '/*' OR name IN (SELECT route FROM latdb_route)) LIMIT ?4",
      {*run, not_found_name, other_name, static_cast<std::int64_t>(2 * limits::routes_per_run)},
      [&](std::span<const Value> row) { routes.run_names.insert(row[0].text()); });
  return routes;
}

void store_routes(Database& database, const Routes& routes) {
  // The least requested are forgotten, so that loading them stays quick.
  constexpr std::int64_t most_seen = 5000;
  const Routes stored = load_routes(database);
  for (const auto& [name, route] : stored.table()) {
    if (!routes.table().contains(name))
      database.execute("DELETE FROM latdb_route WHERE route = ?1", {name});
  }
  for (const auto& [name, route] : routes.table()) {
    const auto old = stored.table().find(name);
    if (old != stored.table().end() && old->second == route) continue;
    database.execute("REPLACE INTO latdb_route VALUES (?1, ?2, ?3)",
                     {name, route_kinds.at(static_cast<std::size_t>(route.kind)), route.requests});
  }
  if (std::ssize(routes.table()) <= most_seen) return;
  database.execute(
      "DELETE FROM latdb_route WHERE route IN (SELECT route FROM latdb_route WHERE kind = 'seen' "
      "ORDER BY requests DESC, route LIMIT -1 OFFSET ?1)",
      {most_seen});
}

void copy_routes(Database& from, Database& to) {
  const Routes others = load_routes(from);
  if (others.table().empty()) return;
  Routes routes = load_routes(to);
  for (const auto& [name, route] : others.table()) {
    // The two may have counted the same requests.
    const std::int64_t more = std::max<std::int64_t>(route.requests - routes.requests_to(name), 0);
    if (route.kind != Routes::Kind::seen || routes.route_of(name) == name)
      routes.add(name, {route.kind, more});
  }
  routes.learn();
  store_routes(to, routes);
}

bool remove_route(Database& database, const std::string& route) {
  const Value kind = database.value("SELECT kind FROM routes WHERE route = ?1", {route});
  database.execute("DELETE FROM latdb_route WHERE route = ?1", {route});
  if (kind.text() == "learned") {
    database.execute("DELETE FROM latdb_route WHERE kind = 'seen' AND instr(route, ?1 || '/') = 1",
                     {route});
    database.execute("INSERT INTO latdb_route (route, kind) VALUES (?1, 'removed')", {route});
  }
  return !kind.is_null();
}

StringMap late_routes(Database& database, std::span<const std::string> runs) {
  if (database.value("SELECT 1 FROM latdb_route LIMIT 1").is_null()) return {};
  std::set<std::string> names;
  for (const std::string& run : runs) {
    database.for_each(
        "SELECT DISTINCT name FROM latdb_series WHERE instr(name, '/') "
        "AND run_id = (SELECT id FROM latdb_run WHERE name = ?1)",
        {run}, [&](std::span<const Value> row) { names.insert(row[0].text()); });
  }
  const Routes routes = load_routes(database);
  StringMap late;
  std::string without_ids;
  for (const std::string& name : names) {
    assign_route(without_ids, name, routes.given());
    std::string route = routes.route_of(without_ids);
    if (route != name && names.contains(route) && routes.table().contains(route))
      late[name] = std::move(route);
  }
  return late;
}

}  // namespace latdb
