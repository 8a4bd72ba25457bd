// The slow operations in the log of MongoDB 4.4 and later. formats/mongodb.toml names the series.
//
//   {"t":{"$date":"2026-03-01T10:00:00.000+00:00"},"msg":"Slow query","attr":{"type":"command",
//    "ns":"shop.users","command":{"find":"users","filter":{"name":"a"}},"durationMillis":120}}

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/tools/tool_json.hpp"

namespace latdb {
namespace {

// The command itself is not kept, as it holds the application's data.
constexpr std::pair<std::string_view, std::string_view> mongodb_attributes[] = {
    {"ns", "namespace"},
    {"durationMillis", "duration_ms"},
    {"errName", "error"},
    {"planSummary", "plan"},
    {"queryHash", "query_hash"},
    {"appName", "app_name"},
    {"nreturned", "returned"},
    {"keysExamined", "keys_examined"},
    {"docsExamined", "docs_examined"},
    {"cpuNanos", "cpu_ns"},
    {"remote", "client"}};

// A command's name is its first key. The usual ones are also found if the keys have been sorted.
std::string_view name_of_command(Json command) {
  for (const std::string_view usual : {"find", "findAndModify", "aggregate", "getMore", "insert",
                                       "update", "delete", "count", "distinct"}) {
    if (!member(command, usual).is_null()) return usual;
  }
  const simdjson::dom::object members = members_of(command);
  return members.size() == 0 ? "command" : members.begin().key();
}

void read_mongodb(Reading& reading) {
  Mapper mapper(reading);
  std::vector<std::string_view> names{"ts", "operation"};
  for (const auto& [key, name] : mongodb_attributes) names.push_back(name);
  mapper.set_fields(names);
  std::vector<Cell> cells;
  bool has_operations = false;
  read_objects(reading, [&](Json entry, std::int64_t line) {
    if (string_of(member(entry, "msg")) != "Slow query") return reading.skip(line);
    const Json attributes = member(entry, "attr");
    const std::string_view type = string_of(member(attributes, "type"));
    cells = {
        string_cell(string_of(member(member(entry, "t"), "$date"))),
        string_cell(type == "command" ? name_of_command(member(attributes, "command")) : type)};
    for (const auto& [key, name] : mongodb_attributes) {
      const Json value = member(attributes, key);
      cells.push_back(value.is_number() ? json_cell(value) : text_cell(string_of(value)));
    }
    mapper.add(cells, {{line, false}});
    has_operations = true;
  });
  if (!has_operations) {
    throw Error("{}: no samples: this log of MongoDB has no slow query. Record them with: {}",
                reading.input.name(), reading.options.record);
  }
  mapper.finish();
}

}  // namespace

extern const Format mongodb_format{"mongodb", "MongoDB's log as JSON", nullptr, read_mongodb};

}  // namespace latdb
