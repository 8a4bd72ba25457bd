#include "src/read/input/line_reader.hpp"

#include "ext/base/text.hpp"

namespace latdb {

std::optional<std::string_view> LineReader::peek() {
  std::size_t end = input_.window().find('\n');
  while (end == std::string_view::npos && input_.extend_record(position_.line + 1)) {
    end = input_.window().find('\n');
  }
  const std::string_view window = input_.window();
  if (window.empty()) return std::nullopt;
  if (end != std::string_view::npos) input_.check_record_size(end, position_.line + 1);
  return window.substr(0, end);
}

std::optional<std::string_view> LineReader::next() {
  const std::optional<std::string_view> line = peek();
  if (!line) return line;
  ++position_.line;
  position_.unterminated = line->size() == input_.window().size();
  input_.consume(line->size() + (position_.unterminated ? 0 : 1));
  return line;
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
