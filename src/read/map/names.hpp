#pragma once

#include <string>
#include <string_view>

#include "src/read/options.hpp"

// What the names that tools write say.
namespace latdb {

// Replaces `name` with `written`, less what varies from call to call in a name of that `style`.
void assign_name(std::string& name, std::string_view written, NameStyle style,
                 const GivenRoutes& given);

// Drops the addresses from "<function f at 0x7f3a10>", which differ in every process.
std::string without_addresses(std::string_view text);

}  // namespace latdb
