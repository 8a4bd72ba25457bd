// vegeta's results, from `vegeta encode`, as JSON Lines or as CSV without a header:
//
//   {"attack":"","seq":0,"code":200,"timestamp":"2026-03-01T09:30:00.1Z","latency":2150321,
//    "bytes_out":0,"bytes_in":2,"error":"","body":"b2s=","method":"GET","url":"http://a/b"}

#include <array>

#include "src/read/format.hpp"
#include "src/read/tools/requests.hpp"
#include "src/read/tools/tool_json.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

// In the order of the CSV's columns. Older versions end after `seq`.
constexpr std::array<std::string_view, 12> vegeta_fields{
    "timestamp", "code",   "latency", "bytes_out", "bytes_in", "error",
    "body",      "attack", "seq",     "method",    "url",      "headers"};
constexpr std::size_t fewest_vegeta_fields = 9;

bool is_vegeta_object(JsonOutline line) {
  return line.has({"code", "latency", "bytes_out", "bytes_in", "timestamp", "error"});
}

bool is_vegeta_row(std::span<const std::string_view> cells) {
  return cells.size() >= fewest_vegeta_fields && cells.size() <= vegeta_fields.size() + 1 &&
         cells[0].size() == 19 && is_digits(cells[0]) && cells[1].size() <= 3 &&
         is_digits(cells[1]) && is_digits(cells[2]) && is_digits(cells[3]) && is_digits(cells[4]) &&
         is_digits(cells[8]);
}

// `field` gives the result's cell of that name.
template <typename Lookup>
void map_vegeta_result(ToolRecord& record, std::int64_t line, Lookup field, std::string& route) {
  record.start(line);
  if (field("code").as_number() == Number::integer(0)) {
    record.set_outcome(outcome_without_response(field("error").text));
  } else if (!field("error").is_missing() || is_failure(outcome_of(Role::status, field("code")))) {
    record.set_outcome(Outcome::failure);
  }
  name_request(record, "url", field("url").is_missing() ? "" : field("url").text, route);
  record.label("method", field("method"));
  record.time("latency", field("latency"), Unit::ns);
  record.date("timestamp", field("timestamp"));
  for (const std::string_view name : {"code", "bytes_out", "bytes_in", "error", "attack", "seq"}) {
    record.detail(name, field(name));
  }
  record.add();
}

void read_vegeta(Reading& reading) {
  const std::optional<TableHeader> header =
      find_headerless_rows(reading.input, is_vegeta_row, vegeta_fields);
  ToolRecord record(reading, "latency");
  std::string route;
  if (header) {
    read_tool_table(reading, *header, {{"latency"}, {}}, [&](const ToolRow& row) {
      map_vegeta_result(
          record, row.line, [&](std::string_view name) { return text_cell(row[name]); }, route);
    });
  } else {
    read_objects(reading, [&](Json result, std::int64_t line) {
      if (result["latency"].error() != simdjson::SUCCESS) return reading.skip(line);
      const auto field = [&](std::string_view name) { return json_cell(member(result, name)); };
      map_vegeta_result(record, line, field, route);
    });
  }
  record.finish();
}

bool is_vegeta(const Input& input, const ReadOptions&) {
  return opens_with_object(input, is_vegeta_object) || find_headerless_rows(input, is_vegeta_row);
}

}  // namespace

extern const Format vegeta_format{"vegeta", "vegeta's results as JSON or CSV", is_vegeta,
                                  read_vegeta};

}  // namespace latdb
