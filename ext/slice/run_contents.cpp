#include "ext/slice/run_contents.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ext/base/error.hpp"
#include "ext/columns/json_leaves.hpp"
#include "ext/slice/distant_runs.hpp"

namespace latdb {
namespace {

using Record = Tables::Record;

// Those that format 2 added may be missing.
std::string column_or(Tables& tables, const char* table, const char* column,
                      const char* otherwise) {
  const char* found = otherwise;
  tables.for_each("SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2", {table, column},
                  [&](const Record&) { found = column; });
  return found;
}

std::string_view member_of(const StringMap& members, std::string_view name) {
  const auto found = members.find(name);
  return found == members.end() ? std::string_view() : found->second;
}

NumberStyle style_of(const StringMap& plan, std::string_view format) {
  const auto mark = [&](std::string_view key) {
    const std::string_view name = member_of(plan, key);
    return name == "point"   ? DecimalMark::point
           : name == "comma" ? DecimalMark::comma
                             : DecimalMark::unknown;
  };
  // Format 1 kept a CSV's number as a string only where it was ambiguous.
  const std::string_view delimiter =
      plan.empty() && format == "csv" ? ";" : member_of(plan, "style.delimiter");
  return {delimiter.empty() ? no_delimiter : delimiter.front(), mark("style.decimal_mark"),
          mark("style.likely_mark")};
}

}  // namespace

std::string_view RunContents::Source::planned(std::string_view field, std::string_view what) const {
  return member_of(plan, fmt::format("fields.{}.{}", field, what));
}

std::vector<std::string> RunContents::Source::planned_extra() const {
  constexpr std::string_view before = "fields.";
  constexpr std::string_view after = ".uses";
  std::vector<std::string> names;
  for (const auto& [key, uses] : plan) {
    if (key.starts_with(before) && key.ends_with(after) && contains(uses, "extra"))
      names.push_back(key.substr(before.size(), key.size() - before.size() - after.size()));
  }
  return names;
}

std::optional<Unit> RunContents::Source::unit_of(const Field& field) const {
  const std::optional<Unit> own = field.time_unit();
  return own ? own : parse_unit(planned(field.name, "unit"));
}

RunContents::RunContents(Tables& tables, std::string name, const StringMap& renamed)
    : tables_(tables),
      reader_(tables),
      name_(std::move(name)),
      distant_(distant_holder(tables, name_)) {
  fetch_runs(tables, {&name_, 1}, DistantRuns::Need::outline);
  Value run;
  tables.for_each("SELECT id FROM latdb_run WHERE name = ?1", {name_},
                  [&](const Record& row) { run = row.integer(0); });
  if (run.is_null()) throw Error("no run is called {}", in_quotes(name_));

  std::map<std::int64_t, const Source*> by_id;
  tables.for_each(fmt::format("SELECT id, name, value_field, format, {} FROM latdb_source WHERE "
                              "run_id = ?1 ORDER BY id",
                              column_or(tables, "latdb_source", "plan", "'{}'")),
                  {run}, [&](const Record& row) {
                    Source& source = sources_.emplace_back(
                        Source{row.integer(0), std::string(row.text(1)), std::string(row.text(2)),
                               flat_members(row.text(4))});
                    source.numbers = style_of(source.plan, row.text(3));
                    source.is_tools = member_of(source.plan, "style.fields_by") == "tool";
                    source.format = row.text(3);
                    by_id[source.id] = &source;
                  });
  tables.for_each(
      fmt::format("SELECT part.id, source_id, name, seq_len, labels, {}, series.id FROM "
                  "latdb_series AS series "
                  "CROSS JOIN latdb_part AS part ON series_id = series.id WHERE run_id = ?1 "
                  "ORDER BY source_id, part.id",
                  column_or(tables, "latdb_part", "unordered", "0")),
      {run}, [&](const Record& row) {
        const auto source = by_id.find(row.integer(1));
        if (source == by_id.end())
          throw Error("run {} is damaged; latdb check says more", in_quotes(name_));
        const auto new_name = renamed.find(row.text(2));
        parts_.push_back({row.integer(0), source->second,
                          std::string(new_name == renamed.end() ? row.text(2) : new_name->second),
                          row.is_null(3) ? std::nullopt : std::optional(row.integer(3)),
                          flat_members(row.text(4)), row.integer(5) != 0, row.integer(6)});
      });
}

std::vector<Portion> RunContents::portions(std::int64_t part) {
  return distant_ != nullptr ? distant_->portions(part) : reader_.every_portion(part);
}

Portion RunContents::opening(std::int64_t part) {
  return distant_ != nullptr ? distant_->portions(part).front() : reader_.opening(part);
}

void RunContents::read(std::span<const Portion> portions, const ColumnChoice& choice,
                       const std::function<void(std::int64_t, Columns)>& use) {
  if (distant_ != nullptr) return distant_->read(portions, choice, use);
  for (const Portion& portion : portions)
    reader_.read(portion, choice, [&](Columns samples) { use(portion.part, std::move(samples)); });
}

std::vector<std::string> RunContents::extra_names(Extent extent, const FieldFilter& is_enough) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  bool is_done = false;
  const FieldFilter note = [&](const std::string& name) {
    if (seen.insert(name).second) is_done = is_enough(names.emplace_back(name)) || is_done;
    return false;
  };
  if (distant_ != nullptr) {
    for (const FieldEntry& field : distant_->fields(name_)) {
      if (extent == Extent::all || field.is_in_opening) note(field.name);
    }
    return names;
  }
  const Source* last_source = nullptr;
  for (const Part& part : parts_) {
    if (extent == Extent::openings && std::exchange(last_source, part.source) == part.source)
      continue;
    for (const Portion& portion : extent == Extent::all ? reader_.portions(part.id)
                                                        : std::vector{reader_.opening(part.id)}) {
      reader_.read(portion, {.fields = note}, [](const Columns&) {});
      if (is_done) return names;
    }
  }
  return names;
}

std::string RunContents::first_value(const std::string& field) {
  std::string found;
  if (distant_ != nullptr) {
    for (const FieldEntry& entry : distant_->fields(name_)) {
      if (found.empty() && entry.name == field) found = entry.first_value;
    }
    return found;
  }
  const ColumnChoice choice{.fields = [&](const std::string& name) { return name == field; }};
  const auto look = [&](const Columns& samples) {
    for (const auto& [name, column] : samples.fields) {
      for (std::size_t row = 0; row < column.size() && found.empty(); ++row) {
        if ((found = column.json(row)) == "null") found.clear();
      }
    }
  };
  for (const Part& part : parts_) {
    if (found.empty()) reader_.read(reader_.opening(part.id), choice, look);
    if (!found.empty()) break;
    for (const Portion& portion : reader_.portions(part.id)) {
      if (found.empty()) reader_.read(portion, choice, look);
    }
  }
  return found;
}

TimeRange RunContents::time_range(std::int64_t source) {
  if (distant_ != nullptr) return distant_->time_range(source);
  TimeRange range;
  for (const Part& part : parts_) {
    if (part.source->id == source) range.add(reader_.time_range(part.id));
  }
  return range;
}

bool RunContents::is_appended() {
  bool has_mark = false;
  tables_.for_each(
      "SELECT 1 FROM latdb_source AS source CROSS JOIN latdb_mark ON source_id = source.id "
      "WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) LIMIT 1",
      {name_}, [&](const Record&) { has_mark = true; });
  return has_mark;
}

}  // namespace latdb
