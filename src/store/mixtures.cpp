#include "src/store/mixtures.hpp"

#include <fmt/format.h>

#include "ext/base/text.hpp"
#include "ext/values/field.hpp"

namespace latdb {

std::vector<std::string> unlike_field_warnings(Database& database, const std::string& base,
                                               const std::string& head) {
  const auto series_read_as = [](std::string_view kind) {
    return fmt::format(
        "SELECT series.name, seq_len, labels FROM latdb_series AS series "
        "CROSS JOIN latdb_part ON series_id = series.id "
        "CROSS JOIN latdb_source AS source ON source.id = source_id "
        "WHERE series.run_id = {0}.run_id AND format = {0}.format AND value_field = {0}.field",
        kind);
  };
  const std::string pairs = fmt::format(
      "WITH kind AS (SELECT DISTINCT run_id, run.name AS run, format, value_field AS field "
      "  FROM latdb_run AS run JOIN latdb_source ON run_id = run.id "
      "  WHERE run.name IN (?1, ?2) AND value_field <> '') "
      "SELECT a.field, b.field FROM kind AS a JOIN kind AS b USING (format) "
      "WHERE a.run = ?1 AND b.run = ?2 AND CASE "
      "  WHEN iif(?1 = ?2, a.field < b.field, a.field <> b.field) THEN EXISTS ({} INTERSECT {}) "
      "END",
      series_read_as("a"), series_read_as("b"));
  std::vector<std::string> warnings;
  for (const Row& pair : database.query(pairs, {base, head})) {
    const std::string& one = pair.at(0).text();
    const std::string& other = pair.at(1).text();
    if (Field(one).stem == Field(other).stem) continue;  // Only the spelling or the unit differs.
    warnings.push_back(
        base == head ? fmt::format("run {} mixes times from the fields {} and {}", in_quotes(base),
                                   one, other)
                     : fmt::format("the times of {} are from the field {}, those of {} from {}",
                                   in_quotes(base), one, in_quotes(head), other));
  }
  return warnings;
}

std::string unknown_statuses(Database& database, const std::string& run,
                             const std::string& except) {
  std::map<std::string, std::int64_t> counts;
  for (const Row& status : database.query(
           "SELECT key, sum(value) FROM sources, json_each(unknown_statuses) WHERE run = ?2 "
           "AND key NOT IN (SELECT key FROM sources, json_each(unknown_statuses) WHERE run = ?1) "
           "GROUP BY key",
           {except, run})) {
    counts[status.at(0).to_string()] = status.at(1).integer();
  }
  return counts.empty() ? "" : listed_with_counts(counts);
}

std::string unknown_status_warning(Database& database, const std::string& base,
                                   const std::string& head) {
  const std::string statuses = unknown_statuses(database, head, base);
  if (statuses.empty()) return {};
  return fmt::format(
      "head has statuses that base lacks and that no rule covers, so they count as successes: {}. "
      "If they are failures, read both with --failed FIELD=REGEX, which replaces the built-in "
      "rules",
      statuses);
}

std::vector<std::string> mixture_warnings(Database& database, const std::string& run) {
  std::vector<std::string> warnings = unlike_field_warnings(database, run, run);
  for (const Row& kin : database.query(
           "SELECT min(source), max(source) FROM sources WHERE run = ?1 AND fingerprint <> '' "
           "AND log IS NULL "
           "GROUP BY substr(fingerprint, 1, 32), fixed_fields HAVING count(*) > 1",
           {run})) {
    warnings.push_back(fmt::format(
        "the sources {} and {} of run {} are versions of one file; they count as separate "
        "executions, and samples in both count twice",
        in_quotes(kin.at(0).text()), in_quotes(kin.at(1).text()), in_quotes(run)));
  }
  return warnings;
}

}  // namespace latdb
