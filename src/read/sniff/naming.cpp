#include "src/read/sniff/naming.hpp"

#include <algorithm>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

// The place among `endings` of the field's last word, if those before it only say "request".
std::optional<int> rank_by_ending(const Field& field,
                                  std::initializer_list<std::string_view> endings) {
  const auto may_end_it = [&](std::string_view ending) { return field.stem.ends_with(ending); };
  if (std::ranges::none_of(endings, may_end_it)) return std::nullopt;
  const std::vector<std::string> words = words_of(field.name);
  const auto* const ending = std::ranges::find(endings, words.back());
  const auto says_request = [](const std::string& word) {
    return is_one_of(word, {"req", "request", "http", "url", "original", "fields", "properties"});
  };
  if (ending == endings.end() || !std::all_of(words.begin(), words.end() - 1, says_request))
    return std::nullopt;
  return static_cast<int>(ending - endings.begin());
}

}  // namespace

std::optional<int> rank_as_path(const Field& field) {
  // Alone, `target` is a logger's module.
  if (field.stem == "httptarget") return 1;
  return rank_by_ending(field, {"route", "path", "pathname", "uri", "url", "endpoint"});
}

bool holds_method(const Field& field) { return rank_by_ending(field, {"method"}).has_value(); }

std::optional<int> rank_as_message(const Field& field) {
  return rank_by_ending(field, {"event", "msg", "message"});
}

}  // namespace latdb
