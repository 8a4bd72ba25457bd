#include "src/read/input/line_reader.hpp"

#include "ext/base/text.hpp"

namespace latdb {

std::optional<std::string_view> LineReader::next() {
  std::size_t end = input_.window().find('\n');
  while (end == std::string_view::npos && input_.extend_record(position_.line + 1)) {
    end = input_.window().find('\n');
  }
  const std::string_view window = input_.window();
  if (window.empty()) return std::nullopt;
  ++position_.line;
  position_.unterminated = end == std::string_view::npos;
  if (!position_.unterminated) input_.check_record_size(end, position_.line);
  input_.consume(position_.unterminated ? window.size() : end + 1);
  return window.substr(0, end);
}

std::vector<std::string_view> opening_lines(const Input& input, std::size_t most) {
  std::vector<std::string_view> lines;
  for (std::string_view rest = input.window(); !rest.empty() && lines.size() < most;) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos && !input.at_end()) break;
    if (const std::string_view line = trim(rest.substr(0, end)); !line.empty()) {
      lines.push_back(line);
    }
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
  }
  return lines;
}

}  // namespace latdb
