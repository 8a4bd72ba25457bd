// hey's -o csv, in seconds:
//
//   response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset
//   0.0065,0.0007,0.0000,0.0002,0.0048,0.0002,200,0.0001

#include "src/read/format.hpp"
#include "src/read/map/tool_mapper.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

std::optional<ToolColumns> hey_columns(const Input& input) {
  return find_columns(input, {"response-time", "DNS+dialup", "Response-delay"},
                      {"DNS", "Request-write", "Response-read", "status-code", "offset"});
}

void read_hey(Reading& reading) {
  std::optional<ToolColumns> columns = hey_columns(reading.input);
  if (!columns) throw Error("{}: the header of hey -o csv was not found", reading.input.name());
  ToolTable table(reading, std::move(*columns));
  ToolMapper mapper(reading, "response-time");
  const std::size_t status = table.column("status-code");
  while (table.next()) {
    if (status < table.names().size() && table.text(status).empty()) {
      reading.skip(table.line());  // A spreadsheet's totals or units.
      continue;
    }
    mapper.start(table.line());
    for (std::size_t i = 0; i < table.names().size(); ++i) {
      const std::string& name = table.names()[i];
      if (is_one_of(name, {"response-time", "DNS+dialup", "DNS", "Request-write", "Response-delay",
                           "Response-read"})) {
        mapper.time(name, table.number(i), Unit::s);
      } else if (name == "offset") {
        mapper.detail("offset_s", table.cell(i));
      } else {
        const Cell cell = table.cell(i);
        if (name == "status-code" && marks_failure(Role::status, cell)) mapper.set_failed();
        mapper.detail(name, cell);
      }
    }
    mapper.add();
  }
  reading.note("hey writes no row for a request that timed out or could not connect");
  mapper.finish();
}

}  // namespace

extern const Format hey_format{
    "hey", [](const Input& input, const ReadOptions&) { return hey_columns(input).has_value(); },
    read_hey};

}  // namespace latdb
