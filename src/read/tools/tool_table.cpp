#include "src/read/tools/tool_table.hpp"

#include <algorithm>

namespace latdb {
namespace {

std::string letters_of(std::string_view name) {
  std::string letters = lowered(name);
  std::erase_if(letters, [](char c) { return !is_letter(c) && !is_digit(c); });
  return letters;
}

// Gives `names` the tool's own spelling. Returns false if a required one is missing.
bool respell(std::vector<std::string>& names, const ToolColumns& columns) {
  const auto respell_one = [&](std::string_view name) {
    const auto found = std::ranges::find(names, letters_of(name), letters_of);
    if (found != names.end()) *found = name;
    return found != names.end();
  };
  if (!std::ranges::all_of(columns.required, respell_one)) return false;
  for (const std::string_view name : columns.optional) respell_one(name);
  return true;
}

// The first of the opening rows that `fits` when it is split at some delimiter.
template <typename Test>
std::optional<TableHeader> first_fitting_row(const Input& input, Test fits) {
  constexpr std::size_t most_title_lines = 40;
  for (const std::string_view line : opening_lines(input, most_title_lines)) {
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (line.find(delimiter) == std::string_view::npos) continue;
      RowSplitter splitter(delimiter);
      splitter.split(line);
      if (splitter.quote_is_open()) {  // The cell goes on in later lines.
        const auto start = static_cast<std::size_t>(line.data() - input.window().data());
        splitter.split(input.window().substr(start, Input::marked_bytes));
        if (splitter.quote_is_open() || splitter.has_stray_quote()) splitter.split(line);
      }
      const RowUser::Cells cells = splitter.cells();
      if (fits(cells)) return TableHeader{delimiter, {cells.begin(), cells.end()}, {}, true};
    }
  }
  return std::nullopt;
}

class ToolsTable final : public RowUser {
 public:
  ToolsTable(Reading& reading, const ToolColumns& columns,
             const std::function<void(const ToolRow&)>& use)
      : reading_(reading), columns_(columns), use_(use) {}

  void start_table(const std::vector<std::string>& names) override {
    if (respell(names_ = names, columns_)) return;
    throw Error("{}: a later header, with {}, is not that of {}; give each table its own file",
                reading_.input.name(), listed(names), reading_.receipt.format);
  }

  void add(Cells cells, Position position) override { use_({names_, cells, position.line}); }

 private:
  Reading& reading_;
  const ToolColumns& columns_;
  const std::function<void(const ToolRow&)>& use_;
  std::vector<std::string> names_;
};

}  // namespace

std::optional<TableHeader> find_tool_header(const Input& input, const ToolColumns& columns) {
  std::optional<TableHeader> header = first_fitting_row(input, [&](RowUser::Cells cells) {
    const std::string first = letters_of(columns.required.front());
    const auto may_be_first = [&](std::string_view cell) {
      return cell.size() >= first.size() && cell.size() < 100 && letters_of(cell) == first;
    };
    if (std::ranges::none_of(cells, may_be_first)) return false;
    std::vector<std::string> names(cells.begin(), cells.end());
    return respell(names, columns);
  });
  if (!header) return std::nullopt;
  while (header->names.back().empty()) header->names.pop_back();
  header->written = header->names;
  respell(header->names, columns);
  return header;
}

std::optional<TableHeader> find_headerless_rows(const Input& input,
                                                bool (*is_record)(RowUser::Cells),
                                                std::span<const std::string_view> names) {
  std::optional<TableHeader> header = first_fitting_row(input, is_record);
  for (std::size_t i = 0; header && i < header->names.size(); ++i)
    header->names[i] = i < names.size() ? names[i] : "";
  return header;
}

std::string_view ToolRow::operator[](std::string_view name) const {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::string_view()
                              : cells[static_cast<std::size_t>(found - names.begin())];
}

void read_tool_table(Reading& reading, const TableHeader& header, const ToolColumns& columns,
                     const std::function<void(const ToolRow&)>& use) {
  ReadOptions roles;
  roles.value = columns.required.front();
  roles.name_field = columns.name;
  roles.totals = reading.options.totals;
  ToolsTable table(reading, columns, use);
  read_rows(reading, header, roles, table);
}

}  // namespace latdb
