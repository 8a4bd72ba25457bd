#include "src/store/maintain/check.hpp"

#include <sqlite3.h>

#include <algorithm>

#include "src/error.hpp"
#include "src/store/file/schema.hpp"
#include "src/store/maintain/cache_check.hpp"
#include "src/store/profiles.hpp"
#include "src/text.hpp"

namespace latdb {
namespace {

// A query that counts the rows that break a rule of docs/format.md.
struct FormatRule {
  std::string_view noun;
  std::string_view fault;
  const char* count;
};

constexpr FormatRule structure_rules[] = {
    {"segment", "ending before it starts",
     "SELECT count(*) FROM latdb_segment WHERE last_id < first_id"},
    {"segment", "overlapping the next",
     "SELECT count(*) FROM latdb_segment AS this WHERE last_id >= "
     "(SELECT min(first_id) FROM latdb_segment WHERE first_id > this.first_id)"},
    {"sample", "in no segment",
     "SELECT count(*) FROM ("
     "  SELECT last_id AS after, (SELECT min(first_id) FROM latdb_segment "
     "    WHERE first_id > this.first_id) AS before FROM latdb_segment AS this "
     "  UNION ALL SELECT -9e18, min(first_id) FROM latdb_segment) "
     "CROSS JOIN latdb_sample ON id > after AND id < coalesce(before, 9e18)"},
    {"part", "with its series in one run and its source in another",
     "SELECT count(*) FROM latdb_part JOIN latdb_series AS series ON series.id = series_id "
     "JOIN latdb_source AS source ON source.id = source_id WHERE series.run_id <> source.run_id"},
    {"series name", "used twice in a run",
     "SELECT count(*) FROM (SELECT 1 FROM latdb_series GROUP BY run_id, name, seq_len, labels "
     "HAVING count(*) > 1)"},
};

// The JSON functions fail on what is not JSON, so each stands behind a json_valid().
constexpr FormatRule value_rules[] = {
    {"run", "with tags that are not a JSON object of strings",
     "SELECT count(*) FROM latdb_run WHERE iif(json_valid(tags), json_type(tags) <> 'object' OR "
     "EXISTS (SELECT 1 FROM json_each(tags) WHERE type <> 'text'), 1)"},
    {"run", "with an empty name, or a created_at unlike 2026-03-01T09:30:00.250Z",
     "SELECT count(*) FROM latdb_run "
     "WHERE name = '' OR created_at IS NOT strftime('%Y-%m-%dT%H:%M:%fZ', created_at)"},
    {"source", "with an empty name, or a context that is not a JSON object",
     "SELECT count(*) FROM latdb_source "
     "WHERE name = '' OR iif(json_valid(context), json_type(context), '') <> 'object'"},
    {"source", "with a plan or unknown_statuses that is not a JSON object",
     "SELECT count(*) FROM latdb_source "
     "WHERE iif(json_valid(plan), json_type(plan), '') <> 'object' "
     "OR iif(json_valid(unknown_statuses), json_type(unknown_statuses), '') <> 'object'"},
    {"set", "of labels that is not a JSON object of strings with sorted keys and no white space",
     "SELECT count(*) FROM (SELECT DISTINCT labels FROM latdb_series) "
     "WHERE iif(json_valid(labels), json_type(labels) <> 'object' OR labels <> json(labels) OR "
     "EXISTS (SELECT 1 FROM json_each(labels) AS a, json_each(labels) AS b "
     "  WHERE a.type <> 'text' OR a.id < b.id AND a.key >= b.key), 1)"},
    {"part", "with a seq_len or jobs that is not an integer",
     "SELECT count(*) FROM latdb_part JOIN latdb_series AS series ON series.id = series_id "
     "WHERE typeof(seq_len) NOT IN ('null', 'integer') OR typeof(jobs) NOT IN ('null', 'integer')"},
    {"sample", "with an unusable kernel_us, ts, mem_read, mem_write, sample_id or extra",
     "SELECT count(*) FROM latdb_sample WHERE kernel_us NOT BETWEEN 0 AND 1.7e308 "
     "OR ts NOT BETWEEN -1.7e308 AND 1.7e308 OR mem_read NOT BETWEEN -1.7e308 AND 1.7e308 "
     "OR mem_write NOT BETWEEN -1.7e308 AND 1.7e308 "
     "OR typeof(sample_id) NOT IN ('null', 'integer') "
     "OR extra NOT NULL AND iif(json_valid(extra), json_type(extra), '') <> 'object'"},
};

class Checker {
 public:
  Checker(Database& database, Repair repair) : database_(database), repair_(repair) {}

  Checkup run() {
    try {
      if (!check_file() || !check_schema()) return checkup_;
      const bool is_sound = check_structure();
      check_rules("values", value_rules);
      check_caches(is_sound);
      check_profiles();
    } catch (const SQLite::Exception& error) {
      if ((error.getErrorCode() & 0xff) != SQLITE_CORRUPT) throw;
      add("file", error.what());
    }
    return checkup_;
  }

 private:
  void add(const char* kind, std::string description, bool is_repairable = false) {
    using Remedy = Finding::Remedy;
    const Remedy remedy = repair_ == Repair::yes ? Remedy::repaired : Remedy::repair;
    checkup_.findings.push_back(
        {kind, std::move(description), is_repairable ? remedy : Remedy::none});
  }

  bool check_file() {
    database_.for_each("PRAGMA integrity_check(20)", {}, [&](std::span<const Value> row) {
      for (const std::string_view line : split(row[0].text(), '\n')) {
        if (line != "ok" && !line.starts_with("***")) add("file", std::string(line));
      }
    });
    return checkup_.findings.empty();
  }

  // Returns whether the tables can be read.
  bool check_schema() {
    const std::vector<SchemaFault> faults = find_schema_faults(database_);
    const bool is_repairable = std::ranges::all_of(faults, &SchemaFault::is_repairable);
    for (const SchemaFault& fault : faults) {
      add("schema", fault.description,
          fault.is_repairable && (is_repairable || repair_ == Repair::no));
    }
    if (repair_ == Repair::no) return std::ranges::none_of(faults, &SchemaFault::hides_data);
    if (is_repairable && !faults.empty()) restore_schema(database_);
    return is_repairable;
  }

  void check_rules(const char* kind, std::span<const FormatRule> rules) {
    for (const FormatRule& rule : rules) {
      if (const std::int64_t count = database_.value(rule.count).integer(); count > 0) {
        add(kind, fmt::format("{} {}", counted(count, rule.noun), rule.fault));
      }
    }
  }

  bool check_structure() {
    const std::size_t before = checkup_.findings.size();
    const Value stray_caches = database_.value(
        "SELECT count(*) FROM latdb_distribution WHERE part_id NOT IN (SELECT id FROM latdb_part)");
    for (const Row& broken : database_.query(
             "SELECT name, parent, count(*) AS n FROM sqlite_schema, "
             "pragma_foreign_key_check(name) "
             "WHERE type = 'table' AND name GLOB 'latdb_*' AND name <> 'latdb_distribution' "
             "GROUP BY name, parent")) {
      add("structure",
          fmt::format("{} of {} without a row of {}", counted(broken["n"].integer(), "row"),
                      broken["name"].text(), broken["parent"].text()));
    }
    check_rules("structure", structure_rules);
    const bool is_sound = checkup_.findings.size() == before;
    if (stray_caches.integer() > 0) {
      add("cache", counted(stray_caches.integer(), "distribution") + " of no part", true);
      if (repair_ == Repair::yes) {
        database_.execute(
            "DELETE FROM latdb_distribution WHERE part_id NOT IN (SELECT id FROM latdb_part)");
      }
    }
    return is_sound;
  }

  // Where the structure is broken, a cache may be the last true record of a part, and is kept.
  void check_caches(bool may_rebuild) {
    const auto check_part = [&](std::span<const Value> part) {
      const CacheState state = check_cache(database_, part[0].integer());
      if (state == CacheState::right) return;
      std::string title = fmt::format("run {}, source {}, series {}", in_quotes(part[1].text()),
                                      in_quotes(part[2].text()), in_quotes(part[3].text()));
      if (!part[4].is_null()) title += " seq_len=" + part[4].to_string();
      if (part[5].text() != "{}") title += ' ' + part[5].text();
      if (state == CacheState::bad_samples) {
        return add("samples", title + ": a wall_us is not a time, or a failed is not 0 or 1");
      }
      if (state == CacheState::wrong) {
        add("cache", title + ": the cached distribution differs from the samples", may_rebuild);
      } else if (may_rebuild) {
        ++checkup_.uncached_parts;
      }
      if (repair_ == Repair::yes && may_rebuild) rebuild_cache(database_, part[0].integer());
    };
    database_.for_each(
        "SELECT part.id, run.name, source.name, series.name, seq_len, labels "
        "FROM latdb_part AS part CROSS JOIN latdb_series AS series ON series.id = series_id "
        "CROSS JOIN latdb_source AS source ON source.id = source_id "
        "CROSS JOIN latdb_run AS run ON run.id = series.run_id ORDER BY part.id",
        {}, check_part);
  }

  void check_profiles() {
    for (const Row& source :
         database_.query("SELECT source_id, run.name AS run, source.name FROM latdb_profile "
                         "JOIN latdb_source AS source ON source.id = source_id "
                         "JOIN latdb_run AS run ON run.id = run_id")) {
      const SourceId id = source["source_id"].integer();
      const std::string title = fmt::format("run {}, source {}: ", in_quotes(source["run"].text()),
                                            in_quotes(source["name"].text()));
      try {
        if (profile_sums_are_right(database_, id)) continue;
      } catch (const Error&) {
        add("profile", title + "a stack is damaged, or uses a frame that is missing");
        continue;
      }
      add("cache", title + "the sums of the profile differ from its stacks", true);
      if (repair_ == Repair::yes) rewrite_profile_sums(database_, id);
    }
  }

  Database& database_;
  Repair repair_;
  Checkup checkup_;
};

}  // namespace

Checkup check_warehouse(Database& database, Repair repair) {
  return Checker(database, repair).run();
}

}  // namespace latdb
