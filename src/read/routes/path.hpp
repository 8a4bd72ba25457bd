#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// What can be told of a request's route from its URL alone.
namespace latdb {

// Stands in a route for the segment that varies.
constexpr std::string_view any_id = ":id";

// Whether `text` is a number, a hash, a UUID, a random token or the like, perhaps after a prefix.
bool looks_like_id(std::string_view text);
bool looks_like_email(std::string_view text);

// Where the path starts in "/a", "https://shop/a" or "GET /a". For other text, npos.
std::size_t path_start(std::string_view name);
// The part of a URL after its host. Other text is returned as it is.
std::string_view path_of(std::string_view url);

// Routes that the user has given, such as /users/:user, /users/{user} and /static/*.
class GivenRoutes {
 public:
  // Throws if `pattern` is none.
  void add(const std::string& pattern);
  void remove(const std::string& pattern) { std::erase(patterns_, pattern); }
  // The most particular that matches all of `path`; empty if none does.
  std::string_view match(std::string_view path) const;
  std::span<const std::string> all() const { return patterns_; }

 private:
  std::vector<std::string> patterns_;  // The most particular first.
};

// Replaces `route` with `name`. A URL or path loses its credentials, query, fragment and
// ;parameters. It then becomes the `given` route that it matches, or else loses its ids.
void assign_route(std::string& route, std::string_view name, const GivenRoutes& given);

}  // namespace latdb
