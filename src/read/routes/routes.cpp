#include "src/read/routes/routes.hpp"

#include <algorithm>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

using Children = std::map<std::string_view, std::int64_t>;  // With their requests.

std::string with_any_id(std::string_view place) {
  return std::string(place).append("/").append(any_id);
}

std::int64_t count_joints(std::string_view segment) {
  return std::ranges::count_if(segment, [](char c) { return c == '-' || c == '_' || c == '+'; });
}

// As no programmer would name a route.
bool looks_like_data(std::string_view segment) {
  const auto is_odd = [](char c) { return !is_letter(c) && c != '-' && c != '_'; };
  return count_joints(segment) >= 3 || std::ranges::any_of(segment, is_odd);
}

// Programmers put these beside ids, as in /users/me and /posts/new.
bool is_action(std::string_view segment) {
  return is_one_of(segment, {"all",     "batch",    "bulk",    "count",    "create", "current",
                             "edit",    "export",   "import",  "latest",   "list",   "login",
                             "logout",  "me",       "new",     "register", "search", "self",
                             "sign_in", "sign_out", "sign_up", "signin",   "signup"});
}

bool can_fold(std::string_view segment) { return !segment.empty() && !is_action(segment); }

// An API has a fixed number of routes, each of which comes again. Users and articles go on coming.
// A wrong fold would pool routes for good, where a late one costs only a few rows, so this waits
// until a large API that has just begun to be logged could hardly look the same.
bool are_open_ended(const Children& children) {
  constexpr std::int64_t some = 40;
  constexpr std::int64_t many = 150;
  constexpr std::int64_t too_many = 400;
  std::int64_t once = 0;
  std::int64_t twice = 0;
  std::int64_t rare = 0;
  std::int64_t like_data = 0;
  for (const auto& [segment, requests] : children) {
    once += requests == 1 ? 1 : 0;
    twice += requests == 2 ? 1 : 0;
    rare += requests <= few_requests || count_joints(segment) >= 3 ? 1 : 0;
    like_data += looks_like_data(segment) ? 1 : 0;
  }
  const std::int64_t count = std::ssize(children);
  // Chao's estimate of how many there are, with those that have not come yet.
  const std::int64_t estimate = count + once * (once - 1) / (2 * (twice + 1));
  return (count >= many && rare * 2 > count) || count >= 2 * too_many ||
         (count >= some && estimate >= too_many && like_data * 3 >= count);
}

}  // namespace

void Routes::add(const std::string& name, Route route) {
  if (route.kind == Kind::given) given_.add(name);
  has_learned_ |= route.kind == Kind::learned;
  Route& known = table_[name];
  known = {std::max(known.kind, route.kind), known.requests + route.requests};
}

void Routes::give(const std::string& pattern) {
  const std::string twin(given_.match(pattern));
  GivenRoutes alone;
  alone.add(pattern);
  if (twin != pattern && !twin.empty() && !alone.match(twin).empty() &&
      twin.ends_with('*') == pattern.ends_with('*')) {
    add(pattern, {Kind::seen, table_.extract(twin).mapped().requests});
    given_.remove(twin);
  }
  add(pattern, {Kind::given});
}

bool Routes::is_given(std::string_view name) const {
  const std::size_t start = path_start(name);
  return start < name.size() && given_.match(name.substr(start)) == name.substr(start);
}

bool Routes::has_route_below(const std::string& place) const {
  const auto below = table_.lower_bound(place + '/');
  return table_.contains(place) || (below != table_.end() && below->first.starts_with(place + '/'));
}

std::string Routes::route_of(std::string_view name) const {
  const std::size_t start = path_start(name);
  if (start >= name.size()) return std::string(name);
  std::string route(name.substr(0, start));
  if (const std::string_view given = given_.match(name.substr(start)); !given.empty())
    return route += given;
  if (!has_learned_) return std::string(name);
  for (const std::string_view segment : split(name.substr(start + 1), '/')) {
    const std::size_t place_size = route.size();
    const auto known = table_.find(((route += '/') += any_id));
    const bool folds =
        known != table_.end() && known->second.kind == Kind::learned && can_fold(segment);
    if (folds && place_size > start) continue;
    route.replace(place_size + 1, any_id.size(), segment);
    if (folds && !has_route_below(route)) route.replace(place_size + 1, segment.size(), any_id);
  }
  return route;
}

std::int64_t Routes::requests_to(std::string_view route) const {
  const auto known = table_.find(route);
  return known == table_.end() ? 0 : known->second.requests;
}

// Whatever a scanner tries would match an :id at the top.
bool Routes::is_served(std::string_view route) const {
  return is_given(route) || (requests_to(route) > 0 && !route.starts_with(with_any_id("")));
}

void Routes::learn() {
  constexpr std::size_t deepest = 32;
  for (std::size_t depth = 0; depth < deepest; ++depth) {
    std::map<std::string_view, Children> places;
    for (const auto& [name, route] : table_) {
      std::size_t slash = route.requests > 0 && !is_given(name) ? path_start(name) : name.size();
      for (std::size_t i = 0; i < depth && slash < name.size(); ++i)
        slash = name.find('/', slash + 1);
      if (slash >= name.size()) continue;
      const std::string_view rest = std::string_view(name).substr(slash + 1);
      places[std::string_view(name).substr(0, slash)][rest.substr(0, rest.find('/'))] +=
          route.requests;
    }
    if (places.empty()) return;
    std::map<std::string, std::string> moves;  // From a child's place to that of :id.
    for (const auto& [place, children] : places) {
      const auto known = table_.find(with_any_id(place));
      const Kind kind = known == table_.end() ? Kind::seen : known->second.kind;
      if (kind == Kind::removed || (kind != Kind::learned && !are_open_ended(children))) continue;
      // The busy children at the top are a site's sections, and stay apart from then on.
      if (depth == 0 && kind == Kind::learned) continue;
      std::int64_t all = 0;
      for (const auto& [segment, requests] : children) all += requests;
      for (const auto& [segment, requests] : children) {
        const bool is_section = depth == 0 && requests > few_requests && requests * 100 >= all;
        if (!is_section && segment != any_id && can_fold(segment))
          moves[std::string(place).append("/").append(segment)] = with_any_id(place);
      }
    }
    for (const auto& [from, to] : moves) move_below(from, to);
  }
}

void Routes::move_below(const std::string& from, const std::string& to) {
  add(to, {Kind::learned});
  const auto move = [&](Table::iterator known) {
    if (is_given(known->first)) return std::next(known);
    add(to + known->first.substr(from.size()), known->second);
    return table_.erase(known);
  };
  if (const auto itself = table_.find(from); itself != table_.end()) move(itself);
  for (auto below = table_.lower_bound(from + '/');
       below != table_.end() && below->first.starts_with(from + '/');)
    below = move(below);
}

}  // namespace latdb
