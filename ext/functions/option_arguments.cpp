#include "ext/functions/option_arguments.hpp"

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::ext {

std::vector<std::pair<std::string_view, std::string_view>> option_arguments(
    const Arguments& arguments, int first) {
  std::vector<std::pair<std::string_view, std::string_view>> options;
  for (int i = first; i < arguments.size(); ++i) {
    if (arguments.is_null(i)) continue;
    const std::string_view text = trim(arguments.text(i));
    const std::size_t gap = std::min(text.find_first_of(" ="), text.size());
    if (text.find(" --") != std::string_view::npos)
      throw Error("each option is an argument of its own, unlike {}", in_quotes(text));
    options.emplace_back(text.substr(0, gap), trim(text.substr(std::min(gap + 1, text.size()))));
  }
  return options;
}

std::string call_text(const Arguments& arguments) {
  std::string call;
  for (int i = 0; i < arguments.size(); ++i) {
    if (!arguments.is_null(i)) (call += arguments.text(i)) += '\n';
  }
  return call;
}

}  // namespace latdb::ext
