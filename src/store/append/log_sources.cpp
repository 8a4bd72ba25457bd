#include "src/store/append/log_sources.hpp"

#include <fmt/ranges.h>

#include "ext/columns/json_leaves.hpp"
#include "ext/slice/run_field.hpp"
#include "ext/values/timestamp.hpp"
#include "src/store/admission/source_state.hpp"

namespace latdb {
namespace {

// "/a/b/c" gives "c", "b/c" and "a/b/c".
std::vector<std::string> endings_of(const std::string& path) {
  std::vector<std::string> endings;
  for (std::size_t start = path.size(); start-- > 0;) {
    if (path[start] == '/') endings.push_back(path.substr(start + 1));
  }
  if (endings.empty()) endings.emplace_back("stdin");
  return endings;
}

// The names of a table's columns between tabs; else NULL.
Value header_of(const Receipt& receipt, const ReadOptions& options) {
  if (!is_one_of(receipt.format, {"csv", "tsv", "table"}) || receipt.plans.empty()) return {};
  std::vector<std::string> names;
  for (const Column& column : receipt.plans.back()->columns) {
    if (!options.fixed_fields.contains(column.field.name)) names.push_back(column.field.name);
  }
  return join(names, "\t");
}

}  // namespace

// A source of format 2 has no path, and is taken to be of the first log with its name.
std::vector<SourceId> LogSources::of(const std::string& log) const {
  std::vector<SourceId> sources;
  for (const Row& row :
       database_.query("SELECT id FROM latdb_source WHERE run_id = ?1 AND log = ?2 UNION "
                       "SELECT id FROM latdb_source WHERE run_id = ?1 AND name = ?3 AND +log = '' "
                       "ORDER BY 1 DESC",
                       {run_, log, endings_of(path_of_log(log)).front()}))
    sources.push_back(row.at(0).integer());
  return sources;
}

std::vector<ReadOptions> LogSources::readings(const std::string& log,
                                              std::optional<SourceId> marked) const {
  if (!options_.from.empty() || !options_.regex.empty() || !options_.columns.empty())
    return {options_};
  // New lines, which may all be junk, have no say in the format of a file that has given records.
  std::vector<ReadOptions> ways(marked ? 0 : 1, options_);
  if (const std::vector<SourceId> own = of(log); !marked && !own.empty()) marked = own.front();
  const Value like = marked ? Value(*marked)
                            : database_.value(
                                  "SELECT id FROM latdb_source WHERE run_id = ?1 "
                                  "AND +log NOT NULL ORDER BY id DESC LIMIT 1",
                                  {run_});
  if (like.is_null()) return ways;
  const SourceFacts facts = facts_of(database_, like.integer());
  ways.emplace_back(options_).from = facts.format;
  // Truncation leaves a table without its header.
  if (const std::string header = flat_members(facts.plan)["style.header"];
      marked && !header.empty()) {
    const std::vector<std::string_view> names = split(header, '\t');
    ways.emplace_back(options_).columns.assign(names.begin(), names.end());
  }
  return ways;
}

std::string LogSources::name_for(const std::string& log) {
  if (path_endings_.empty()) {
    for (const auto& [path, named] : logs_) {
      for (const std::string& ending : endings_of(path)) ++path_endings_[ending];
    }
  }
  const std::vector<std::string> endings = endings_of(path_of_log(log));
  for (const std::string& name : endings) {
    const bool is_taken = !database_
                               .value(
                                   "SELECT 1 FROM latdb_source WHERE run_id = ?1 AND name = ?2 "
                                   "AND log IS NOT ?3",
                                   {run_, name, log})
                               .is_null();
    if (!is_taken && path_endings_[name] <= 1) return name;
  }
  return endings.front();
}

SourceId LogSources::source_for(const LogMark& mark, std::optional<SourceId> marked,
                                const Receipt& receipt) {
  const std::string fields = stored_fixed_fields(options_);
  std::vector<SourceId> sources = of(mark.log);
  if (marked) sources.insert(sources.begin(), *marked);
  std::optional<SourceId> unlike;
  for (const SourceId id : sources) {
    const SourceFacts facts = facts_of(database_, id);
    if (id != marked && facts.fixed_fields != fields) continue;
    if ((facts.format != receipt.format && receipt.format != "columns") ||
        !differ_only_in_unit(Field(facts.value_field), Field(receipt.value_field))) {
      unlike = id;
      continue;
    }
    if (facts.log.value_or("").empty())
      database_.execute("UPDATE latdb_source SET log = ?2 WHERE id = ?1", {id, mark.log});
    return id;
  }

  // Two databases that read one log give it the same lineage.
  const std::string lineage = fingerprint_of(
      fmt::format("{} {} {}", path_of_log(mark.log), fields, mark.records.lines.front()));
  const SourceId id = add_source(database_, run_, name_for(mark.log),
                                 {.fingerprint = next_fingerprint(lineage, mark.log),
                                  .format = receipt.format,
                                  .value_field = receipt.value_field,
                                  .ingested_at = format_timestamp(current_time()),
                                  .log = mark.log,
                                  .fixed_fields = fields});
  if (unlike) {
    warnings_.push_back(
        fmt::format("what is read as {} from the field {} goes to the source {}, apart from {}",
                    receipt.format, receipt.value_field, in_quotes(source_name(database_, id)),
                    in_quotes(source_name(database_, *unlike))));
  }
  return id;
}

void LogSources::note_sharing(SourceId source, const std::set<SourceId>& holders) {
  const auto log_of = [&](SourceId id) { return facts_of(database_, id).log.value_or(""); };
  for (const SourceId holder : holders) {
    const std::string own = log_of(source);
    const std::string other = log_of(holder);
    if (is_of_files(own) && is_of_files(other) && path_of_log(own) != path_of_log(other))
      database_.execute("UPDATE latdb_source SET shares_records = 1 WHERE id IN (?1, ?2)",
                        {source, holder});
  }
}

std::map<SourceId, std::string> LogSources::sharing_with(const std::string& log) const {
  std::map<SourceId, std::string> others;
  if (database_
          .value("SELECT max(shares_records) FROM latdb_source WHERE run_id = ?1 AND log = ?2",
                 {run_, log})
          .integer() == 0)
    return others;
  for (const Row& row : database_.query(
           "SELECT id, log FROM latdb_source WHERE run_id = ?1 AND log <> ?2 AND shares_records",
           {run_, log}))
    others[row.at(0).integer()] = row.at(1).text();
  return others;
}

void LogSources::note_growth(SourceId source, const LogMark& mark, const Receipt& receipt) {
  const std::string old =
      database_.value("SELECT fingerprint FROM latdb_source WHERE id = ?1", {source}).text();
  database_.execute(
      "UPDATE latdb_source SET fingerprint = ?2, size = NULL, "
      "  plan = json_patch(json_patch(plan, ?3), "
      "                    iif(?5 IS NULL, '{}', json_object('style', json_object('header', "
      "?5)))), "
      "  unknown_statuses = (SELECT json_group_object(key, n) FROM ("
      "    SELECT key, sum(value) AS n FROM (SELECT key, value FROM json_each(unknown_statuses) "
      "      UNION ALL SELECT key, value FROM json_each(?4)) "
      "    GROUP BY key ORDER BY n DESC LIMIT 101)) "
      "WHERE id = ?1",
      {source,
       next_fingerprint(
           old, fmt::format("{} {} {}", mark.log, mark.offset, fmt::join(mark.tail.lines, " "))),
       stored_plan(receipt.plans), json_counts(receipt.unknown_statuses),
       header_of(receipt, options_)});
}

}  // namespace latdb
