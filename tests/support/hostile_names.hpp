#pragma once

#include <string>
#include <vector>

namespace latdb::testing {

// Each would end, escape or fill in something if it became part of SQL or of a format string.
inline const std::vector<std::string> hostile_names{
    "it's", "a\"b", "back\\", "\\'", "?1", "%s%", "{}{0", "[a", "`x`", "');--", "bad\xff"};

// A CSV file with three samples for each of those as a name and a host, and for "a", NUL, "b".
inline std::string hostile_csv() {
  std::vector<std::string> names = hostile_names;
  names.emplace_back("a\0b", 3);
  std::string text = "name,host,wall_us\n";
  for (const std::string& name : names) {
    std::string cell = "\"";
    for (const char c : name) cell.append(c == '"' ? 2 : 1, c);
    for (const char* time : {"10", "20", "30"}) text += cell + "\"," + cell + "\"," + time + '\n';
  }
  return text;
}

}  // namespace latdb::testing
