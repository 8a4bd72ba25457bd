#include "src/read/syntax/record_pattern.hpp"

#include <algorithm>

namespace latdb {

RecordPattern::RecordPattern(std::string_view option, std::string_view pattern, Escapes escapes)
    : pattern_(compile_pattern(option, pattern)),
      escapes_(escapes),
      groups_(pattern_->CapturingGroupNames()),
      matches_(static_cast<std::size_t>(pattern_->NumberOfCapturingGroups()) + 1) {
  if (groups_.empty() && pattern_->NumberOfCapturingGroups() == 1) groups_[1] = "value";
  if (groups_.empty()) throw Error("{} needs a named group, such as (?P<wall_ms>[0-9.]+)", option);
  for (const auto& [number, name] : groups_) names_.emplace_back(name);
  unescaped_.resize(groups_.size());
}

std::optional<std::size_t> RecordPattern::index_of(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names_.begin());
}

bool RecordPattern::is_found_in(std::string_view record) const {
  return RE2::PartialMatch({record.data(), record.size()}, *pattern_);
}

bool RecordPattern::match(std::string_view record) {
  const auto search = [&](RE2::Anchor anchor) {
    return pattern_->Match({record.data(), record.size()}, 0, record.size(), anchor,
                           matches_.data(), static_cast<int>(matches_.size()));
  };
  // Where a match starts with the record, that spares RE2 two passes to find it.
  if (!(was_at_start_ && search(RE2::ANCHOR_START)) && !search(RE2::UNANCHORED))
    return was_at_start_ = false;
  was_at_start_ = matches_.front().data() == record.data();
  cells_.clear();
  for (const auto& [number, name] : groups_) {
    const re2::StringPiece match = matches_[static_cast<std::size_t>(number)];
    cells_.push_back(trim(unescape({match.data(), match.size()}, unescaped_[cells_.size()])));
  }
  return true;
}

// Text that is not validly escaped stays as it is.
std::string_view RecordPattern::unescape(std::string_view text, std::string& buffer) {
  if (escapes_ == Escapes::none ||
      text.find(escapes_ == Escapes::csv ? '"' : '\\') == std::string_view::npos)
    return text;
  if (escapes_ == Escapes::csv) {
    static const RE2 doubled_quote("\"\"");
    RE2::GlobalReplace(&(buffer = text), doubled_quote, "\"");
  } else {
    std::string_view plain;
    const bool is_valid = json_.parse(fmt::format("\"{}\"", text)).get(plain) == simdjson::SUCCESS;
    buffer = is_valid ? plain : text;
  }
  return buffer;
}

RecordBounds::RecordBounds(const ReadOptions& options) {
  if (options.record_start.empty()) return;
  start_ = compile_pattern("record-start", options.record_start);
  if (!options.record_goes_on.empty())
    goes_on_ = compile_pattern("record-goes-on", options.record_goes_on);
}

bool RecordBounds::starts_record(std::string_view line) const {
  return RE2::PartialMatch({line.data(), line.size()}, *start_);
}

bool RecordBounds::complete(std::string& record, LineReader& lines, const Input& input) const {
  return gather(record, lines, input, nullptr);
}

bool RecordBounds::extend(std::string& record, LineReader& lines, const Input& input) const {
  return gather(record, lines, input, goes_on_.get());
}

bool RecordBounds::gather(std::string& record, LineReader& lines, const Input& input,
                          const RE2* goes_on) const {
  const std::int64_t first_line = lines.position().line;
  while (const std::optional<std::string_view> next = lines.peek()) {
    if (starts_record(*next) &&
        (goes_on == nullptr || !RE2::PartialMatch({next->data(), next->size()}, *goes_on)))
      return true;
    (record += '\n') += lines.next().value_or("");
    input.check_record_size(record.size(), first_line);
  }
  return false;
}

}  // namespace latdb
