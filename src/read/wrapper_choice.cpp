#include "src/read/wrapper_choice.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "src/read/format_file.hpp"
#include "src/read/sniff/table_header.hpp"

namespace latdb {
namespace {

// The more particular come first.
constexpr const WrapperKind* wrapper_kinds[] = {&docker_wrapper,
                                                &journald_wrapper,
                                                &cloudwatch_document_wrapper,
                                                &cloudwatch_lines_wrapper,
                                                &cloudwatch_table_wrapper,
                                                &cri_wrapper,
                                                &kubectl_wrapper,
                                                &syslog_wrapper,
                                                &cloudwatch_tail_wrapper,
                                                &date_wrapper,
                                                &compose_wrapper};

// The first of `text`, to the end of a line if one is near.
std::string_view start_of(std::string_view text, std::size_t bytes) {
  const std::size_t end = text.find('\n', bytes);
  return text.substr(0, end < bytes + Input::marked_bytes ? end + 1 : bytes + Input::marked_bytes);
}

// Compose numbers its containers, unless they were given names.
bool is_table_with_bars(const Input& input, const ReadOptions& options) {
  static const RE2 unnumbered(R"((?m)^(\S*[^\d\s]|\S*[^-_\d\s]\d+) +\|)");
  const std::string_view text = start_of(input.window(), 4096);
  return RE2::PartialMatch({text.data(), text.size()}, unnumbered) &&
         find_table_header(input, options, "|");
}

bool bears_out(const WrapperKind& kind, const Unwrapper::Findings& found) {
  if (found.wrapped == 0) return false;
  // A message of several lines may have the wrapper on its first alone.
  if (kind.doubt == WrapperKind::Doubt::may_be_own_date && !found.is_first_wrapped) return false;
  return found.wrapped * (kind.doubt == WrapperKind::Doubt::none ? 4 : 2) >= found.messages;
}

// Whether records of JSON have a latency of their own, beside the message.
bool has_own_latency(std::string_view text, const ReadOptions& options) {
  static const RE2 member(R"re([{,]\s*"([\w.@]+)"\s*:\s*"?\d)re");
  re2::StringPiece rest(text.data(), std::min<std::size_t>(text.size(), 16'384));
  std::set<std::string> keys;
  for (std::string key; RE2::FindAndConsume(&rest, member, &key);) keys.insert(key);
  return std::ranges::any_of(keys, [&](const std::string& key) {
    const Field field(key);
    return options.value.empty() ? field.role == Role::latency : field.is_called(options.value);
  });
}

// Whether the options, or else one of the format files, could read `text`.
bool fits(std::string_view text, const ReadOptions& options, std::span<const FormatFile> files) {
  const std::vector<std::string_view> lines = split(text, '\n');
  if (!options.regex.empty()) {
    const std::shared_ptr<const RE2> pattern = compile_pattern("--regex", options.regex);
    return std::ranges::any_of(lines, [&](std::string_view line) {
      return RE2::PartialMatch({line.data(), line.size()}, *pattern);
    });
  }
  if (!options.columns.empty()) {
    std::vector<std::string_view> words;
    split_words(lines.front(), words);
    return words.size() == options.columns.size() && words.size() > 1;
  }
  return std::ranges::any_of(files, [&](const FormatFile& file) {
    return file.variant_for(text, /*is_named=*/false) != nullptr;
  });
}

}  // namespace

Wrapping choose_wrapping(const Input& input, const ReadOptions& options) {
  constexpr std::size_t most_wrappers = 3;
  const std::string_view opening = start_of(input.window(), Input::marked_bytes / 2);
  const bool is_whole = input.at_end() && opening.size() == input.window().size();
  Wrapping wrapping;
  std::string bare(opening);
  const auto takes_off = [&](const WrapperKind* kind) {
    const bool is_outermost = wrapping.kinds.empty();
    if ((!is_outermost && kind->unit != Wrapper::Unit::line) || !kind->may_hold(bare)) return false;
    Wrapping tried = wrapping;
    tried.kinds.push_back(kind);
    Unwrapper unwrapper(tried, input.name());
    std::string text;
    unwrapper.add(opening, is_whole, text);
    if (!bears_out(*kind, unwrapper.findings()) ||
        (kind->doubt == WrapperKind::Doubt::may_be_table &&
         (!is_outermost || is_table_with_bars(input, options))) ||
        (bare.starts_with('{') && has_own_latency(bare, options)))
      return false;
    std::vector<FormatFile> files = users_format_files(options.format_folders);
    if (options.from.ends_with(".toml")) files.push_back(load_format_file(options.from));
    const auto fits_better_wrapped = [&](std::span<const FormatFile> some) {
      return fits(bare, options, some) && !fits(text, options, some);
    };
    if (fits_better_wrapped(files) ||
        (kind->doubt != WrapperKind::Doubt::none && fits_better_wrapped(built_in_format_files())))
      return false;
    wrapping = {std::move(tried.kinds), unwrapper.findings().fields};
    bare = std::move(text);
    return true;
  };
  while (wrapping.kinds.size() < most_wrappers && std::ranges::any_of(wrapper_kinds, takes_off)) {
  }
  return wrapping;
}

}  // namespace latdb
