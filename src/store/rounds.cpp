#include "src/store/rounds.hpp"

#include <map>

#include "ext/base/error.hpp"
#include "src/store/file/views.hpp"

namespace latdb {
namespace {

// The sources that have samples, in order: id, name and race.
Rows executions_of(Database& database, const std::string& run) {
  return database.query(
      "SELECT id, name, race FROM latdb_source AS source "
      "WHERE run_id = (SELECT id FROM latdb_run WHERE name = ?1) "
      "  AND EXISTS (SELECT 1 FROM latdb_part WHERE source_id = source.id) ORDER BY id",
      {run});
}

// "12" for "v2-base-12.json"; empty if there is none.
std::string last_number(const Row& source) {
  constexpr const char* digits = "0123456789";
  const std::string& name = source["name"].text();
  const std::string front = name.substr(0, name.find_last_of(digits) + 1);
  return front.substr(front.find_last_not_of(digits) + 1);
}

}  // namespace

void copy_round(Database& from, SourceId source, Database& to, SourceId to_source) {
  for (const Row& row : from.query("SELECT * FROM latdb_round WHERE source_id = ?1", {source})) {
    to.execute("UPDATE latdb_source SET race = ?2, round = ?3, looks = ?4, duet = ?5 WHERE id = ?1",
               {to_source, row["race"], row["round"], row["looks"], row["duet"]});
  }
}

std::set<SourceId> duets_of(Database& database, RunId run) {
  std::set<SourceId> duets;
  database.for_each("SELECT id FROM latdb_source WHERE run_id = ?1 AND duet", {run},
                    [&](std::span<const Value> row) { duets.insert(row[0].integer()); });
  return duets;
}

bool hold_more_than_a_race(Database& database, const std::string& base, const std::string& head) {
  return database
             .value(
                 "SELECT is_raced AND 1 < ("
                 "  SELECT count(DISTINCT ifnull("
                 "    (SELECT race FROM latdb_round WHERE source_id = source.id), '')) "
                 "  FROM latdb_source AS source WHERE run_id IN (base_id, head_id) "
                 "  AND EXISTS (SELECT 1 FROM latdb_part WHERE source_id = source.id)) "
                 "FROM latdb_run_pair WHERE base = ?1 AND head = ?2",
                 {base, head})
             .integer() == 1;
}

void pair_in_order(Database& database, const std::string& base, const std::string& head) {
  const Rows of_base = executions_of(database, base);
  const Rows of_head = executions_of(database, head);
  const auto is_of_first_race = [&](const Row& source) {
    return !source["race"].is_null() && source["race"].text() == of_base.rows[0]["race"].text();
  };
  if (!of_base.empty() && std::ranges::all_of(of_base, is_of_first_race) &&
      std::ranges::all_of(of_head, is_of_first_race))
    return;
  if (of_base.size() != of_head.size() || of_base.size() < 2) {
    throw Error(
        "--paired needs a file for each round on each side, but {} has {} and {} has {}. Name the "
        "files themselves, as in latdb diff --paired base-*.json head-*.json; ingest takes "
        "identical files only once",
        in_quotes(base), counted(std::ssize(of_base.rows), "execution"), in_quotes(head),
        with_commas(std::ssize(of_head.rows)));
  }
  hide_with_table(database, "latdb_round",
                  "source_id INTEGER PRIMARY KEY, run_id, race, round, looks, duet",
                  {"latdb_run_pair", "latdb_gate_pair", "latency_gate"});
  for (const Rows* const side : {&of_base, &of_head}) {
    std::int64_t round = 0;
    for (const Row& source : *side) {
      database.execute(
          "REPLACE INTO temp.latdb_round SELECT id, run_id, 'in order', ?2, 1, duet FROM "
          "latdb_source "
          "WHERE id = ?1",
          {source["id"], ++round});
    }
  }
}

std::string misalignment_warning(Database& database, const std::string& base,
                                 const std::string& head) {
  const Rows of_base = executions_of(database, base);
  const Rows of_head = executions_of(database, head);
  std::map<std::string, std::string> in_head;
  for (const Row& source : of_head) in_head[last_number(source)] = source["name"].text();
  for (std::size_t i = 0; i < std::min(of_base.size(), of_head.size()); ++i) {
    const std::string number = last_number(of_base.rows[i]);
    if (number.empty() || number == last_number(of_head.rows[i]) || !in_head.contains(number))
      continue;
    return fmt::format("--paired goes by order, and so sets {} against {}, not against {}",
                       in_quotes(of_base.rows[i]["name"].text()),
                       in_quotes(of_head.rows[i]["name"].text()), in_quotes(in_head[number]));
  }
  return "";
}

}  // namespace latdb
