#pragma once

#include <string_view>
#include <vector>

namespace latdb {

// A line of a web server's log in the common or combined format, with anything after that:
//
//   10.0.0.1 - - [01/Mar/2026:09:30:00 +0000] "GET /a?b HTTP/1.1" 200 13 "-" "curl" rt=0.007
struct AccessLine {
  // A field after the status, without its quotes or brackets.
  struct Item {
    std::string_view key;  // Empty unless it is written key=value or key:value.
    std::string_view text;
    bool is_quoted = false;
  };

  // Returns false if `line` is not of that form. The members then point into `line`.
  bool parse(std::string_view line);

  std::string_view client;
  std::string_view date;
  std::string_view method;  // Empty, like the target, if the request was no HTTP.
  std::string_view target;
  std::string_view status;
  std::vector<Item> items;
};

}  // namespace latdb
