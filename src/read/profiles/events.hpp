#pragma once

#include <optional>
#include <span>
#include <string>

#include "src/read/reading.hpp"

// What the readers of profiles share.
namespace latdb {

// Which of a file's `events` to read: the one that --event names, or else `usual`. Tells the user
// of the others. --event may leave out perf's modifiers, as the ":u" of "cycles:u".
std::size_t choose_event(Reading& reading, std::span<const std::string> events,
                         std::optional<std::size_t> usual);

// "cycles" for "cycles:u", "cycles/period=1000/" and "cpu_core/cycles/P".
std::string_view event_stem(std::string_view event);

// The name for code without a symbol: "[libc.so.6]" in `binary`, or "[unknown]" if that is empty.
std::string unsymbolised_name(std::string_view binary);

}  // namespace latdb
