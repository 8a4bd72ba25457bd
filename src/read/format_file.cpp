#include "src/read/format_file.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>

#include "ext/base/error.hpp"
#include "src/read/input/input.hpp"
#include "src/system/embedded.hpp"

namespace latdb {

std::span<const EmbeddedFile> format_files();

namespace {

std::vector<std::string> texts_of(const toml::node& node, std::string_view key,
                                  const FormatVariant& variant) {
  std::vector<std::string> texts;
  const auto add = [&](const toml::node& value) {
    if (!value.is_string()) variant.fail(key, fmt::format("{} takes text in quotes", key));
    texts.push_back(value.as_string()->get());
  };
  if (!node.is_array()) {
    add(node);
  } else {
    for (const toml::node& element : *node.as_array()) add(element);
  }
  return texts;
}

std::string text_of(const toml::node& node, std::string_view key, const FormatVariant& variant) {
  if (node.is_array()) variant.fail(key, fmt::format("{} takes one text, not a list", key));
  return texts_of(node, key, variant).front();
}

void read_renamings(const toml::node& node, FormatVariant& variant) {
  if (!node.is_table())
    variant.fail("fields", "fields takes a table, such as fields.path = \"uri\"");
  for (const auto& [name, written] : *node.as_table()) {
    variant.lines["fields"] = name.source().begin.line;
    variant.renamings.push_back({std::string(name.str()), texts_of(written, "fields", variant)});
  }
}

[[noreturn]] void refuse_key(const std::string& key, const FormatVariant& variant) {
  std::vector<std::string> keys = {"about",  "marks",  "detect", "note",    "refuse",
                                   "record", "yields", "fields", "variant", "keys"};
  for (const ReadOption& option : read_options()) {
    if (option.place != ReadOption::Place::command_line) keys.emplace_back(option.name);
  }
  std::ranges::sort(keys);
  variant.fail(key, fmt::format("{} is not a key of this place; a format file has {}",
                                in_quotes(key), join(keys, ", ")));
}

void read_key(const std::string& key, const toml::node& node, FormatVariant& variant) {
  const ReadOption* const option = find_read_option(key);
  if (option != nullptr && option->place != ReadOption::Place::command_line) {
    std::vector<std::string> texts = option->values == ReadOption::Values::one
                                         ? std::vector{text_of(node, key, variant)}
                                         : texts_of(node, key, variant);
    variant.settings[key] = std::move(texts);
  } else if (is_one_of(key, {"marks", "keys"})) {
    (key == "marks" ? variant.marks : variant.keys) = texts_of(node, key, variant);
  } else if (key == "detect") {
    variant.detect = join(texts_of(node, key, variant), "");
  } else if (is_one_of(key, {"note", "refuse", "record"})) {
    (key == "note"     ? variant.note
     : key == "refuse" ? variant.refuse
                       : variant.record) = text_of(node, key, variant);
  } else if (key == "yields") {
    if (!node.is_boolean()) variant.fail(key, "yields takes true or false");
    variant.yields = node.as_boolean()->get();
  } else if (key == "fields") {
    read_renamings(node, variant);
  } else {
    refuse_key(key, variant);
  }
}

// `variant`, with the keys of `table` in place of its own.
FormatVariant with_keys(FormatVariant variant, const toml::table& table, bool is_top) {
  for (const auto& [name, node] : table) {
    const std::string key(name.str());
    variant.lines[key] = name.source().begin.line;
    if (!is_top || !is_one_of(key, {"about", "variant"})) read_key(key, node, variant);
  }
  return variant;
}

FormatFile parse_format_file(std::string path, std::string_view text) {
  toml::table top;
  try {
    top = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: invalid TOML: {}", path, error.source().begin.line, error.description());
  }
  FormatFile file{
      std::filesystem::path(path).stem().string(), std::move(path), std::string(text), {}, {}};
  FormatVariant common;
  common.path = file.path;
  common = with_keys(std::move(common), top, true);
  if (const toml::node* const about = top.get("about"))
    file.about = text_of(*about, "about", common);
  const toml::node* const variants = top.get("variant");
  if (variants == nullptr) {
    file.variants.push_back(std::move(common));
    return file;
  }
  if (!variants->is_array_of_tables())
    common.fail("variant", "each variant starts with [[variant]]");
  for (const toml::node& table : *variants->as_array())
    file.variants.push_back(with_keys(common, *table.as_table(), false));
  return file;
}

void check_variant(const FormatVariant& variant) {
  std::vector<std::string> notes;
  const ReadOptions options = variant.completing({}, notes);
  for (const char* const key : {"regex-before", "regex-after", "pair-by"}) {
    if (variant.settings.contains(key) &&
        (options.regex_before.empty() || options.regex_after.empty() || options.pair_by.empty()))
      variant.fail(key, "regex-before, regex-after and pair-by go together");
  }
  for (const auto& [key, pattern] :
       {std::pair("detect", &variant.detect), std::pair("regex", &options.regex),
        std::pair("record-start", &options.record_start),
        std::pair("record-goes-on", &options.record_goes_on),
        std::pair("regex-before", &options.regex_before),
        std::pair("regex-after", &options.regex_after), std::pair("pair-by", &options.pair_by)}) {
    if (pattern->empty()) continue;
    int groups = 0;
    try {
      groups = compile_pattern(key, *pattern)->NumberOfCapturingGroups();
    } catch (const Error& error) {
      variant.fail(key, error.what());
    }
    if (groups == 0 && pattern == &options.regex)
      variant.fail(key, "regex needs a named group, such as (?P<wall_ms>[0-9.]+)");
  }
}

struct BuiltInFiles {
  BuiltInFiles() {
    for (const EmbeddedFile& embedded : format_files()) {
      FormatFile file = parse_format_file(std::string(embedded.path), embedded.text);
      (file.name == "summaries" ? summaries : formats.emplace_back()) = std::move(file);
    }
  }
  std::vector<FormatFile> formats;
  FormatFile summaries;
};

const BuiltInFiles& built_in_files() {
  static const BuiltInFiles files;
  return files;
}

}  // namespace

FormatFile load_format_file(const std::string& path) {
  Input input(path, open_file(path));
  if (!input.at_end()) throw Error("{}: a format file is larger than the limit of 1 MiB", path);
  FormatFile file = parse_format_file(path, input.window());
  std::ranges::for_each(file.variants, check_variant);
  return file;
}

std::vector<FormatFile> users_format_files(std::span<const std::string> folders) {
  std::vector<FormatFile> files;
  for (const std::string& folder : folders) {
    std::set<std::string> paths;
    std::error_code is_missing;
    for (const auto& entry : std::filesystem::directory_iterator(folder, is_missing)) {
      // Editors keep their locks and copies under names with a dot first.
      if (entry.path().extension() == ".toml" && !entry.path().filename().string().starts_with('.'))
        paths.insert(entry.path().string());
    }
    for (const std::string& path : paths) files.push_back(load_format_file(path));
  }
  return files;
}

const std::vector<FormatFile>& built_in_format_files() { return built_in_files().formats; }
const FormatFile& summaries_file() { return built_in_files().summaries; }

}  // namespace latdb
