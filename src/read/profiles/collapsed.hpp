#pragma once

#include <functional>
#include <string_view>

#include "src/read/profiles/profile.hpp"

namespace latdb {

// Gives `write` a line for each stack of `profile`. The format has no escapes, so this returns the
// names that it cannot carry: those with a semicolon or a line break.
std::vector<std::string> write_collapsed(const Profile& profile,
                                         const std::function<void(std::string_view)>& write);

}  // namespace latdb
