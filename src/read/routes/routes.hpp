#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "src/read/routes/path.hpp"

namespace latdb {

// What is known of a database's routes. docs/logs.md has the rules.
//
// Names and slugs do not look like ids, so they are told by their numbers. A *place* is the start
// of a path, such as /users, and its *children* are the segments that have followed it.
class Routes {
 public:
  enum class Kind : std::uint8_t {
    seen,
    learned,  // It ends in :id, and all the children of its place become that.
    removed,  // It was learned wrongly, and is not learned again.
    given,
  };
  struct Route {
    bool operator==(const Route&) const = default;

    Kind kind = Kind::seen;
    std::int64_t requests = 0;  // That were answered with anything but 404.
  };
  using Table = std::map<std::string, Route, std::less<>>;

  // Adds to what is known of `name`.
  void add(const std::string& name, Route route);
  // It takes the place of a given route that matches just the same paths.
  void give(const std::string& pattern);
  // Finds the places whose children should fold, and folds what is known below them.
  void learn();

  // The route of a `name` that assign_route() made.
  std::string route_of(std::string_view name) const;
  std::int64_t requests_to(std::string_view route) const;
  // Whether the server has the route, so that a 404 there is one of its answers.
  bool is_served(std::string_view route) const;

  const Table& table() const { return table_; }
  const GivenRoutes& given() const { return given_; }

  // The names that the run being written has so far.
  std::set<std::string, std::less<>> run_names;

 private:
  bool is_given(std::string_view name) const;
  bool has_route_below(const std::string& place) const;
  // Learns the route `to`, and puts there what is known at `from` and below it.
  void move_below(const std::string& from, const std::string& to);

  Table table_;
  GivenRoutes given_;
  bool has_learned_ = false;
};

// So many requests or fewer say little of whether a name is a route.
constexpr std::int64_t few_requests = 10;

}  // namespace latdb
