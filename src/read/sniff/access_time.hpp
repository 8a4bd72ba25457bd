#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/read/input/line_reader.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// Where an access log has each request's time.
struct AccessTime {
  std::string name = "request_time";  // Its key, if it has one.
  std::optional<std::size_t> item;    // Otherwise its place in AccessLine::items.
  std::optional<Unit> unit;           // Of a bare number.
  bool is_nginx_spelling = false;
};

// Looks at the log's first lines, and if they show no time, skips `lines` until some do. Throws if
// none do, unless --value names another field.
AccessTime find_access_time(Reading& reading, LineReader& lines);

// nginx writes every time as seconds with three decimals.
bool is_nginx_time(std::string_view text);
// "0.002, 0.004 : -", with a part for each upstream server that was tried.
bool is_list_of_nginx_times(std::string_view text);
// The client is field1 of the combined format, so the size, which is item 0, is field7.
std::string name_of_access_item(std::size_t item);

}  // namespace latdb
