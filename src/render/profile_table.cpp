#include "src/render/profile_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ext/base/text.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

// rperf's TSV and JSON: a few columns, then a summary of the figures that are known.
class RperfTable {
 public:
  explicit RperfTable(ColumnNames columns) : columns_(std::move(columns)) {}

  void summarise(const Row& row, const std::string& key) {
    if (row[key].is_null()) return;
    summary_keys_.push_back(key);
    summary_.push_back(row[key]);
  }

  void write(Output& out, OutputFormat format, const Rows& rows) const {
    format == OutputFormat::json ? write_json(out, rows) : write_tsv(out, rows);
  }

 private:
  void write_json(Output& out, const Rows& rows) const {
    std::string text = "[";
    for (const Row& row : rows) {
      std::vector<Value> values;
      for (const std::string& column : columns_) values.push_back(row[column]);
      append_json_row(text, columns_, values);
      text += ',';
    }
    append_json_row(text += "{\"summary\":", summary_keys_, summary_);
    out.write(text + "}]\n");
  }

  void write_tsv(Output& out, const Rows& rows) const {
    const auto cell = [&](const Value& value) {
      std::string text = value.to_string();
      std::replace_if(
          text.begin(), text.end(), [](char c) { return c == '\t' || c == '\r' || c == '\n'; },
          ' ');
      return out.screen().is_terminal ? printable(text) : text;
    };
    out.write(join(columns_, "\t") + '\n');
    for (const Row& row : rows) {
      for (const std::string& column : columns_) {
        out.write(cell(row[column]) + (&column == &columns_.back() ? '\n' : '\t'));
      }
    }
    out.write("# summary");
    for (std::size_t i = 0; i < summary_.size(); ++i) {
      out.write(fmt::format("\t{}={}", summary_keys_[i], cell(summary_[i])));
    }
    out.write("\n");
  }

  ColumnNames columns_;
  ColumnNames summary_keys_;
  std::vector<Value> summary_;
};

std::string readable_share(const Value& percent) {
  return percent.is_null() ? "-" : fmt::format("{:.2f}%", percent.real());
}

// "v1: 1.41 s of cpu; elapsed 1.61 s".
std::string profile_caption(const Row& summary) {
  std::string caption = fmt::format(
      "{}: {}", summary["run"].text(),
      readable_profile_total(summary["weight"], summary["event"].text(), summary["unit"].text()));
  if (const std::int64_t profiles = summary["profiles"].integer(); profiles > 1) {
    caption += " in " + counted(profiles, "profile");
  }
  for (const auto& [column, title] : {std::pair{"total_ms", "elapsed"}, {"cpu_ms", "CPU"}}) {
    if (summary[column].is_null()) continue;
    caption += fmt::format(", {} {}", readable_duration(summary[column].real() * 1000), title);
  }
  for (const auto& [column, title] : {std::pair{"allocated_objects", "allocation"},
                                      {"gc_count_minor", "minor GC"},
                                      {"gc_count_major", "major GC"}}) {
    if (!summary[column].is_null()) caption += ", " + counted(summary[column].integer(), title);
  }
  return caption;
}

std::string weight_title(const Row& summary) {
  const std::string& unit = summary["unit"].text();
  if (unit == "ns") return "time";
  return unit == "count" ? summary["event"].text() : unit;
}

}  // namespace

void write_profile_report(Output& out, OutputFormat format, const Rows& rows, const Row& summary) {
  if (format == OutputFormat::csv) return write_rows(out, format, rows);
  if (!is_for_people(format)) {
    RperfTable table({"method", "self_pct", "total_pct", "self_ms"});
    for (const char* key :
         {"total_ms", "cpu_ms", "allocated_objects", "gc_count_minor", "gc_count_major"}) {
      table.summarise(summary, key);
    }
    return table.write(out, format, rows);
  }
  TextTable table;
  table.add_column(weight_title(summary), TextTable::Align::right);
  for (const char* title : {"self", "total"}) table.add_column(title, TextTable::Align::right);
  table.add_column("method", TextTable::Align::left);
  for (const Row& row : rows) {
    const Style style = row["total_pct"].is_null() ? Style::faint : Style::plain;
    table.add_row({{readable_weight(row["self_weight"], summary["unit"].text()), style},
                   {readable_share(row["self_pct"]), style},
                   {readable_share(row["total_pct"]), style},
                   {row["method"].text(), style}});
  }
  write_line(out, format, profile_caption(summary));
  out.write("\n");
  write_table(out, format, table);
}

void write_profile_diff(Output& out, OutputFormat format, const ProfileComparison& comparison) {
  const auto& [rows, changes, base, head] = comparison;
  if (format == OutputFormat::csv) return write_rows(out, format, rows);
  if (!is_for_people(format)) {
    RperfTable table({"method", "self_pct_base", "self_pct_head", "delta_pt"});
    for (const std::string key :
         {"total_ms", "allocated_objects", "gc_count_minor", "gc_count_major"}) {
      for (const char* side : {"_base", "_head", "_delta"}) table.summarise(changes, key + side);
    }
    return table.write(out, format, rows);
  }
  TextTable table;
  for (const char* title : {"self base", "self head", "points"}) {
    table.add_column(title, TextTable::Align::right);
  }
  table.add_column(weight_title(base) + " base", TextTable::Align::right);
  table.add_column(weight_title(head) + " head", TextTable::Align::right);
  table.add_column("change", TextTable::Align::right);
  table.add_column("method", TextTable::Align::left);
  for (const Row& row : rows) {
    const bool is_new =
        row["self_weight_base"].integer() == 0 && row["self_weight_head"].integer() > 0;
    table.add_row({readable_share(row["self_pct_base"]), readable_share(row["self_pct_head"]),
                   fmt::format("{:+.2f}", row["delta_pt"].real()),
                   readable_weight(row["self_weight_base"], base["unit"].text()),
                   readable_weight(row["self_weight_head"], head["unit"].text()),
                   is_new ? "new" : readable_change(row["weight_delta_pct"]),
                   row["method"].text()});
  }
  // Markdown joins lines that no blank one parts.
  write_line(out, format, "base " + profile_caption(base));
  if (format == OutputFormat::markdown) out.write("\n");
  write_line(out, format, "head " + profile_caption(head));
  out.write("\n");
  write_table(out, format, table);
}

}  // namespace latdb
