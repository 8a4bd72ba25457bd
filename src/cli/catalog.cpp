#include "src/cli/catalog.hpp"

#include <algorithm>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

class RecordedArguments final : public Arguments {
 public:
  explicit RecordedArguments(CommandEntry& command) : command_(command) {}

  void flag(const std::string& names, bool&, const std::string& help) override {
    add(names, "", Count::optional, {}, help);
  }

  void add(const std::string& names, const std::string& placeholder, Count count, Take,
           const std::string& help) override {
    const std::vector<std::string_view> parts = split(names, ',');
    ArgumentEntry entry{{parts.begin(), parts.end()}, placeholder, count, help, heading_};
    if (entry.is_positional() && placeholder.empty()) {
      entry.placeholder = count == Count::some ? names + "..." : names;
    }
    (entry.is_positional() ? command_.positionals : command_.options).push_back(std::move(entry));
  }

  void heading(const std::string& title) override { heading_ = title; }

 private:
  CommandEntry& command_;
  std::string heading_;
};

}  // namespace

bool ArgumentEntry::takes_file() const { return placeholder.starts_with("FILE"); }

bool ArgumentEntry::takes_run() const {
  return names.front().starts_with("RUN") || names.front() == "--run" || placeholder == "RUN";
}

std::vector<std::string> ArgumentEntry::choices() const {
  std::string list;
  int depth = 0;
  for (const char c : help.substr(help.rfind(':') + 1)) {
    depth += c == '(' ? 1 : 0;
    if (depth == 0) list += c;
    depth -= c == ')' ? 1 : 0;
  }
  if (const std::size_t last = list.rfind(" or "); last != std::string::npos) {
    list.replace(last, 4, ",");
  }
  std::vector<std::string> words;
  for (const std::string_view item : split(list, ',')) words.emplace_back(trim(item));
  const auto is_word = [](const std::string& word) {
    return std::ranges::all_of(word,
                               [](char c) { return is_letter(c) || is_digit(c) || c == '-'; });
  };
  if (words.size() < 2 || !std::ranges::all_of(words, is_word)) words.clear();
  return words;
}

std::string CommandEntry::usage() const {
  std::vector<std::string> words;
  if (!options.empty()) words.emplace_back("[OPTIONS]");
  for (const ArgumentEntry& each : positionals) {
    const bool is_required =
        each.count == Arguments::Count::required || each.count == Arguments::Count::some;
    words.push_back(is_required ? each.placeholder : '[' + each.placeholder + ']');
  }
  return join(words, " ");
}

Catalog make_catalog() {
  Catalog catalog;
  for (const auto& [group, command] : all_commands()) {
    CommandEntry& entry = catalog.commands.emplace_back();
    entry.help = command->help();
    RecordedArguments arguments(entry);
    command->declare(arguments);
  }
  CommandEntry any_command;
  RecordedArguments arguments(any_command);
  std::string path;
  declare_database(arguments, path);
  catalog.database_option = any_command.options.front();
  return catalog;
}

void declare_database(Arguments& arguments, std::string& path) {
  arguments.text("--db", "FILE", path,
                 "The database, or a clickhouse:// URL; else $LATDB_DB, else latency.db");
}

}  // namespace latdb
