#pragma once

#include <span>
#include <string_view>

namespace latdb {

// A file of the source tree that cmake/embed.cmake compiled in.
struct EmbeddedFile {
  std::string_view path;  // From the top of the tree.
  std::string_view text;
  std::string_view sha256;  // Of the text, in hexadecimal.
};

}  // namespace latdb
