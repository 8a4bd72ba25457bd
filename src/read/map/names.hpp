#pragma once

#include <string>
#include <string_view>

#include "src/read/options.hpp"

// What the names that tools write say.
namespace latdb {

// Replaces `name` with `written`, less what varies from call to call in a name of that `style`.
void assign_name(std::string& name, std::string_view written, NameStyle style);

// Replaces `route` with `name`. A URL or path loses its credentials, query and fragment, and its
// numeric and UUID segments become ":id". It may follow a word, as in "GET /items/7".
void assign_route(std::string& route, std::string_view name);
// The part of a URL after its host. Other text is returned as it is.
std::string_view path_of(std::string_view url);

// Drops the addresses from "<function f at 0x7f3a10>", which differ in every process.
std::string without_addresses(std::string_view text);

}  // namespace latdb
