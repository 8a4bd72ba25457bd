#include "src/store/runs.hpp"

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"
#include "ext/columns/columns.hpp"
#include "ext/columns/json_leaves.hpp"

namespace latdb {
namespace {

bool has_tag(const StringMap& tags, std::string_view tag) {
  const std::size_t sign = tag.find('=');
  const auto found = tags.find(tag.substr(0, sign));
  return sign != std::string_view::npos && found != tags.end() &&
         found->second == tag.substr(sign + 1);
}

// A value may have commas of its own, so every way to cut the text at its commas is open.
bool has_tags(const StringMap& tags, std::string_view text) {
  if (has_tag(tags, text)) return true;
  for (std::size_t comma = 0; (comma = text.find(',', comma + 1)) != std::string_view::npos;) {
    if (has_tag(tags, text.substr(0, comma))) return has_tags(tags, trim(text.substr(comma + 1)));
  }
  return false;
}

}  // namespace

std::optional<RunId> find_run(Database& database, const std::string& name) {
  const Value id = database.value("SELECT id FROM latdb_run WHERE name = ?1", {name});
  return id.is_null() ? std::nullopt : std::optional(id.integer());
}

std::vector<std::string> latest_runs(Database& database, int most) {
  return database.texts("SELECT name FROM latdb_run ORDER BY created_at DESC, id DESC LIMIT ?1",
                        {most});
}

std::optional<std::string> resolve_run(Database& database, const std::string& text) {
  if (find_run(database, text)) return text;
  if (text.find('=') == std::string::npos) return std::nullopt;
  const std::vector<std::string> runs = runs_with_tags(database, {text});
  return runs.empty() ? std::nullopt : std::optional(runs.back());
}

std::vector<std::string> resolve_runs(Database& database, const std::vector<std::string>& texts) {
  std::vector<std::string> names;
  for (const std::string& text : texts) {
    const std::optional<std::string> name = resolve_run(database, text);
    if (!name) fail_unknown_run(database, text);
    if (std::ranges::count(names, *name) == 0) names.push_back(*name);
  }
  return names;
}

std::vector<std::string> runs_with_tags(Database& database,
                                        const std::vector<std::string>& wanted) {
  for (const std::string& text : wanted) {
    if (text.find('=') == std::string::npos)
      throw Error("--tag takes KEY=VALUE, not {}", in_quotes(text));
  }
  std::vector<std::string> names;
  for (const Row& run :
       database.query("SELECT name, tags FROM latdb_run ORDER BY created_at, id")) {
    const StringMap tags = wanted.empty() ? StringMap() : flat_members(run["tags"].text());
    if (std::ranges::all_of(wanted,
                            [&](const std::string& text) { return has_tags(tags, text); })) {
      names.push_back(run["name"].text());
    }
  }
  return names;
}

void fail_unknown_run(Database& database, const std::string& text) {
  const std::vector<std::string> names = latest_runs(database, -1);
  throw Error("no run {} {}; {}", text.find('=') == std::string::npos ? "is called" : "has the tag",
              in_quotes(text),
              names.empty() ? "the database has none" : "the runs are " + listed(names));
}

RunId find_or_create_run(Database& database, const std::string& name,
                         const std::string& created_at) {
  if (const std::optional<RunId> run = find_run(database, name)) return *run;
  return database.insert("INSERT INTO latdb_run (name, created_at) VALUES (?1, ?2)",
                         {name, created_at});
}

StringMap tags_of(Database& database, RunId run) {
  return flat_members(database.value("SELECT tags FROM latdb_run WHERE id = ?1", {run}).text());
}

void tag_run(Database& database, RunId run, const StringMap& tags) {
  if (tags.empty()) return;
  StringMap all = tags;
  all.merge(tags_of(database, run));
  database.execute("UPDATE latdb_run SET tags = ?2 WHERE id = ?1", {run, json_object(all)});
}

StringMap add_missing_tags(Database& database, RunId run, const StringMap& tags) {
  const StringMap present = tags_of(database, run);
  StringMap missing;
  StringMap conflicting;
  for (const auto& tag : tags) {
    const auto found = present.find(tag.first);
    if (found == present.end()) {
      missing.insert(tag);
    } else if (found->second != tag.second) {
      conflicting.insert(tag);
    }
  }
  tag_run(database, run, missing);
  return conflicting;
}

std::string tag_left_out_note(const std::string& run, const std::string& key,
                              const std::string& value) {
  return fmt::format("run {} keeps its tag {}, so {} is left out", in_quotes(run), key,
                     in_quotes(key + '=' + value));
}

std::string edit_left_out_note(const std::string& run, const std::string& source) {
  return fmt::format(
      "run {} keeps {} as it was before it was edited by SQL; to replace it, remove the run first",
      in_quotes(run), in_quotes(source));
}

std::string too_old_note(std::int64_t samples, const std::string& source) {
  return fmt::format("left out {} of {} from before the time of an earlier rm --until",
                     counted(samples, "sample"), in_quotes(source));
}

std::string other_reading_note(const std::string& run, const std::string& source) {
  return fmt::format(
      "run {} keeps {} as it was first read, with other options; to replace it, remove the run "
      "first",
      in_quotes(run), in_quotes(source));
}

std::string name_of_run(Database& database, RunId run) {
  return database.value("SELECT name FROM latdb_run WHERE id = ?1", {run}).text();
}

std::string time_of(Database& database, RunId run) {
  return database.value("SELECT created_at FROM latdb_run WHERE id = ?1", {run}).text();
}

std::vector<std::string> sources_of(Database& database, RunId run) {
  return database.texts("SELECT name FROM latdb_source WHERE run_id = ?1 ORDER BY id", {run});
}

std::string source_name(Database& database, SourceId source) {
  return database.value("SELECT name FROM latdb_source WHERE id = ?1", {source}).text();
}

Rows parts_of(Database& database, SourceId source) {
  return database.query(
      "SELECT part.id, name, seq_len, labels, jobs, unordered FROM latdb_part AS part "
      "CROSS JOIN latdb_series AS series ON series.id = series_id WHERE source_id = ?1 ORDER BY "
      "part.id",
      {source});
}

bool has_buckets(Database& database, const std::string& run) {
  return !database
              .value(
                  "SELECT 1 FROM latdb_run AS run CROSS JOIN latdb_series AS series ON run_id = "
                  "run.id "
                  "CROSS JOIN latdb_part ON series_id = series.id WHERE run.name = ?1 AND "
                  "unordered LIMIT 1",
                  {run})
              .is_null();
}

void require_few_counted_rows(Database& database, RunId run) {
  if (database.value("SELECT 1 FROM sqlite_schema WHERE name = 'latdb_block'").is_null()) return;
  const std::int64_t counted = database
                                   .value(
                                       "SELECT sum(n_samples) FROM latdb_series AS series "
                                       "CROSS JOIN latdb_part AS part ON series_id = series.id "
                                       "CROSS JOIN latdb_block ON part_id = part.id "
                                       "WHERE run_id = ?1 AND packed AND n_samples > ?2",
                                       {run, static_cast<std::int64_t>(Columns::block_rows)})
                                   .integer();
  if (counted <= limits::rows_from_counts) return;
  throw Error(
      "the histograms of run {} count {} samples, more than the limit of {} rows; merge copies "
      "them by the bucket",
      in_quotes(name_of_run(database, run)), with_commas(counted),
      with_commas(limits::rows_from_counts));
}

std::int64_t count_rows(Database& database, std::int64_t part, std::int64_t first_id) {
  return database
      .value(
          "SELECT count(*) FROM latdb_segment CROSS JOIN latdb_sample "
          "ON id BETWEEN max(first_id, ?2) AND last_id WHERE part_id = ?1 AND first_id >= "
          "coalesce((SELECT max(first_id) FROM latdb_segment WHERE part_id = ?1 AND first_id <= "
          "?2), ?2)",
          {part, first_id})
      .integer();
}

void delete_rows(Database& database, std::int64_t part, std::int64_t last_id) {
  for (const Row& segment : database.query(
           "SELECT first_id, last_id FROM latdb_segment WHERE part_id = ?1 AND first_id <= ?2",
           {part, last_id})) {
    const Parameters range{segment["first_id"], segment["last_id"], last_id};
    database.execute("DELETE FROM latdb_sample WHERE id BETWEEN ?1 AND min(?2, ?3)", range);
    const bool is_empty =
        database.value("SELECT 1 FROM latdb_sample WHERE id BETWEEN ?1 AND ?2 LIMIT 1", range)
            .is_null();
    database.execute(is_empty ? "DELETE FROM latdb_segment WHERE first_id = ?1"
                              : "UPDATE latdb_segment SET first_id = ?3 + 1 WHERE first_id = ?1",
                     range);
  }
}

std::vector<std::int64_t> parts_of_run(Database& database, RunId run) {
  std::vector<std::int64_t> parts;
  database.for_each(
      "SELECT part.id FROM latdb_series AS series CROSS JOIN latdb_part AS part "
      "ON series_id = series.id WHERE run_id = ?1 ORDER BY part.id",
      {run}, [&](std::span<const Value> row) { parts.push_back(row[0].integer()); });
  return parts;
}

void remove_run(Database& database, RunId run) {
  {
    // The triggers would fire once for each sample.
    const TriggersOff triggers_off(database);
    for (const std::int64_t part : parts_of_run(database, run)) delete_rows(database, part);
  }
  database.execute("DELETE FROM latdb_run WHERE id = ?1", {run});
}

void remove_source(Database& database, SourceId source) {
  {
    const TriggersOff triggers_off(database);
    for (const Row& part : parts_of(database, source)) delete_rows(database, part["id"].integer());
  }
  database.execute("DELETE FROM latdb_source WHERE id = ?1", {source});
}

std::string first_unused(const std::string& wanted,
                         const std::function<bool(const std::string&)>& is_taken) {
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}.{}", wanted, number);
  return name;
}

std::string unused_run_name(Database& database, const std::string& wanted) {
  return first_unused(
      wanted, [&](const std::string& name) { return find_run(database, name).has_value(); });
}

}  // namespace latdb
