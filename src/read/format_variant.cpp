#include <re2/re2.h>

#include <algorithm>

#include "ext/base/error.hpp"
#include "src/read/format_file.hpp"
#include "src/read/input/input.hpp"
#include "src/read/syntax/json_outline.hpp"

namespace latdb {
namespace {

std::string joined_setting(const FormatVariant& variant, std::string_view option) {
  const auto found = variant.settings.find(option);
  return found == variant.settings.end() ? "" : join(found->second, "");
}

bool has_keyed_lines(const FormatVariant& variant) {
  return is_one_of(joined_setting(variant, "from"), {"jsonl", "key-value"});
}

// Whether a JSON object that is the first on its line has all the dotted `paths`, in any order.
bool has_object_with(std::string_view opening, const std::vector<std::string>& paths) {
  const auto is_mentioned = [&](const std::string& path) {
    return contains(opening, path.substr(path.rfind('.') + 1) + '"');
  };
  if (!std::ranges::all_of(paths, is_mentioned)) return false;
  const auto has_all = [&](std::string_view text) {
    return std::ranges::all_of(paths, [&](const std::string& path) {
      JsonOutline value(text.substr(std::min(text.find('{'), text.size())));
      for (const std::string_view key : split(path, '.')) value = value[key];
      return static_cast<bool>(value);
    });
  };
  return (trim(opening).starts_with('{') && has_all(opening)) ||
         std::ranges::any_of(split(opening, '\n'), has_all);
}

// Whether a field that the variant renames ends in `key`, which is then one of its own.
bool is_renamed(const FormatVariant& variant, const std::string& key) {
  return std::ranges::any_of(variant.renamings, [&](const ReadOptions::Renaming& renaming) {
    return std::ranges::any_of(renaming.written,
                               [&](const std::string& path) { return path.ends_with('.' + key); });
  });
}

// Further in, a summary more likely ends a log of the user's own records.
std::string_view opening_for(const FormatVariant& variant, std::string_view text) {
  return text.substr(0, variant.refuse.empty() ? Input::marked_bytes : Input::marked_bytes / 4);
}

// Whether the latency that the user `typed` asks for is a time in the variant's `own` unit.
bool is_value_in_own_unit(const ReadOptions& own, const ReadOptions& typed) {
  if (typed.value.empty()) return true;
  const Field value(typed.value);
  const auto is_value = [&](const std::string& time) { return own.calls(value, time); };
  return is_value(own.value) || own.is_in_times(value) || std::ranges::any_of(own.times, is_value);
}

// The variant's options that no longer hold, given those that the user `typed`.
std::set<std::string_view> overridden_options(const ReadOptions& own, const ReadOptions& typed) {
  std::set<std::string_view> overridden;
  const auto is_other = [&](const std::string& given, const std::string& saved) {
    return !given.empty() && !own.calls(Field(given), saved);
  };
  for (const std::string& option : typed.names_given) {
    if (!is_one_of(option, {"from", "label", "route"})) overridden.insert(option);
  }
  // --tz may be there only for the windows of --every.
  if (own.names_given.contains("tz") && own.zone.is_utc()) overridden.erase("tz");
  if (!typed.name.empty() || !typed.name_field.empty()) overridden.insert({"name", "name-field"});
  if (is_other(typed.name_field, own.name_field)) overridden.insert("name-as");
  if (!typed.regex.empty())
    overridden.insert({"regex-before", "regex-after", "carry", "ts-is-end"});
  if (!typed.value.empty()) overridden.insert({"value", "start", "end"});
  if (is_other(typed.value, own.value)) overridden.insert("per");
  if (!is_value_in_own_unit(own, typed)) overridden.insert("unit");
  return overridden;
}

}  // namespace

bool FormatVariant::recognises(std::string_view opening) const {
  const auto is_there = [&](const std::string& mark) { return contains(opening, mark); };
  if (!std::ranges::all_of(marks, is_there)) return false;
  if (!keys.empty() && !has_object_with(opening, keys)) return false;
  const std::string pattern = detect.empty() ? joined_setting(*this, "regex") : detect;
  if (pattern.empty()) return !marks.empty() || !keys.empty();
  return RE2::PartialMatch({opening.data(), opening.size()},
                           *compile_pattern("detect", "(?m)" + pattern));
}

bool FormatVariant::lacks_field(const std::string& typed, std::string_view opening) const {
  if (settings.contains("regex")) {
    const std::shared_ptr<const RE2> pattern =
        compile_pattern("regex", joined_setting(*this, "regex"));
    return std::ranges::none_of(pattern->NamedCapturingGroups(), [&](const auto& group) {
      return Field(group.first).is_called(typed);
    });
  }
  const RE2 key(R"(\b)" + RE2::QuoteMeta(typed.substr(typed.rfind('.') + 1)) + R"((=|" ?:))",
                RE2::Quiet);
  bool is_on_other_line = false;
  for (const std::string_view line : split(opening_for(*this, opening), '\n')) {
    if (!RE2::PartialMatch({line.data(), line.size()}, key)) continue;
    if (recognises(line)) return false;
    is_on_other_line = true;
  }
  return is_on_other_line;
}

bool FormatVariant::has_other_latency(std::string_view opening) const {
  std::string own_lines = joined_setting(*this, "record-start");
  if (own_lines.empty()) own_lines = joined_setting(*this, "regex");
  if (own_lines.empty() && !has_keyed_lines(*this)) {
    if (is_one_of(joined_setting(*this, "from"), {"", "json", "xml"}) || detect.empty())
      return false;
    own_lines = detect;
  }
  const std::shared_ptr<const RE2> own_line =
      own_lines.empty() ? nullptr : compile_pattern("regex", own_lines);
  const RE2 numeric_field(R"re((?:^|[\s"])([\w.]+)(?:=|": ?)"?\d)re");
  std::map<std::string, std::ptrdiff_t> counts;
  // Records of the format's own are all alike, so a few of them will do.
  const std::vector<std::string_view> text =
      split(opening.substr(0, Input::marked_bytes / (own_line ? 1 : 16)), '\n');
  const auto is_own = [&](std::string_view line) {
    return own_line && RE2::PartialMatch({line.data(), line.size()}, *own_line);
  };
  for (const std::string_view line : text) {
    if (line.find_first_of("={") == std::string_view::npos || is_own(line)) continue;
    re2::StringPiece rest(line.data(), line.size());
    for (std::string key; RE2::FindAndConsume(&rest, numeric_field, &key);) ++counts[key];
  }
  const Field value(joined_setting(*this, "value"));
  std::ptrdiff_t most = 0;
  for (const auto& [key, count] : counts) {
    const Field field(key);
    const bool is_latency =
        own_line
            ? field.role == Role::latency ||
                  (field.role == Role::timing && field.unit && !field.is_statistic)
            : field.role == Role::latency && field.unit && field.preference <= value.preference;
    if (is_latency && !is_renamed(*this, key)) most = std::max(most, count);
  }
  // Beside a line for each request, a time on far fewer lines is that of a start-up or a job.
  const bool is_of_requests =
      joined_setting(*this, "name-as") == "path" || settings.contains("name");
  return most > 0 && (!is_of_requests || 2 * most >= std::ranges::count_if(text, is_own));
}

ReadOptions FormatVariant::completing(const ReadOptions& typed,
                                      std::vector<std::string>& notes) const {
  const auto apply = [this](ReadOptions& options, const std::set<std::string_view>& overridden) {
    options.renamings = renamings;
    for (const auto& [option, texts] : settings) {
      if (overridden.contains(option)) continue;
      try {
        for (const std::string& text : texts) options.set(option, text);
      } catch (const Error& error) {
        std::string_view cause = error.what();
        fail(option, cause.substr(cause.starts_with("--") ? 2 : 0));
      }
    }
    if (options.value.empty()) options.value = options.end;
  };
  ReadOptions own;
  apply(own, {});
  if (own.start.empty() != own.end.empty())
    fail(own.start.empty() ? "end" : "start", "start and end go together");
  if (!own.end.empty() && own.value != own.end)
    fail("value", "start and end take the place of value");

  const std::set<std::string_view> overridden = overridden_options(own, typed);
  ReadOptions options = typed;
  options.from.clear();
  apply(options, overridden);
  options.unit_of_times = own.unit;
  options.is_zone_fixed = own.names_given.contains("tz") && own.zone.is_utc();
  options.record = record;
  if (!own.value.empty() && own.start.empty()) options.times.push_back(own.value);
  for (const ReadOptions::Renaming& renaming : renamings)
    options.optional_fields.insert(renaming.name);
  for (const FieldRule& rule : own.failed) options.optional_fields.insert(rule.field);

  if (!note.empty()) notes.push_back(note);
  if (own.unit && typed.unit && own.unit != typed.unit && is_value_in_own_unit(own, typed)) {
    options.unit_of_times = typed.unit;
    notes.push_back(fmt::format("--unit {} overrides the format's {}", unit_name(*typed.unit),
                                unit_name(*own.unit)));
  }
  return options;
}

void FormatVariant::fail(std::string_view key, std::string_view cause) const {
  const auto line = lines.find(key);
  throw Error("{}:{}: {}", path, line == lines.end() ? 1 : line->second, cause);
}

const FormatVariant* FormatFile::variant_for(std::string_view whole, bool is_named) const {
  const auto found = std::ranges::find_if(variants, [&](const FormatVariant& variant) {
    return variant.recognises(is_named ? whole : opening_for(variant, whole));
  });
  return found == variants.end() ? nullptr : &*found;
}

}  // namespace latdb
