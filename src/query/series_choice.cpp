#include "src/query/series_choice.hpp"

#include "src/error.hpp"
#include "src/text.hpp"

namespace latdb {

// Benchmarks' names hold brackets and URLs question marks, so only the star is special.
std::string name_condition(const std::string& name) {
  std::string pattern;
  for (const char c : name) {
    pattern += c == '[' || c == '?' ? std::string{'[', c, ']'} : std::string{c};
  }
  return "name GLOB " + quote_text(pattern);
}

void SeriesChoice::check(Database& database, const std::vector<std::string>& runs) const {
  const auto names_where = [&](const std::string& wanted) {
    return database.texts(
        fmt::format("SELECT DISTINCT name FROM distributions WHERE run IN (?1, ?2) AND {} "
                    "ORDER BY name",
                    wanted),
        {runs.front(), runs.back()});
  };
  for (const std::string& name : names) {
    if (!names_where(name_condition(name)).empty()) continue;
    const std::vector<std::string> known = names_where("1");
    throw Error("--name {} matches no series of {}; {}", in_quotes(name), join(runs, " or "),
                known.empty() ? "there are none" : "the names are " + listed(known));
  }
}

std::string SeriesChoice::condition() const {
  std::vector<std::string> conditions;
  conditions.reserve(names.size());
  for (const std::string& name : names) conditions.push_back(name_condition(name));
  return conditions.empty() ? "1" : '(' + join(conditions, " OR ") + ')';
}

}  // namespace latdb
