// JMeter's CSV results (.jtl), in milliseconds:
//
//   timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,...
//   1767225600123,291,Home,200,OK,Users 1-2,text,true,...

#include "src/read/tools/jmeter.hpp"

#include <algorithm>
#include <array>

#include "src/read/format.hpp"
#include "src/read/tools/requests.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

const ToolColumns jmeter_columns{
    {"elapsed", "label"},
    {"timeStamp", "responseCode", "responseMessage", "success", "Latency", "IdleTime", "Connect",
     "SampleCount", "URL", "threadName"},
    "label"};

// Without a header only these are certain: settings choose the others.
constexpr std::array<std::string_view, 8> first_jmeter_columns{
    "timeStamp",       "elapsed",    "label",    "responseCode",
    "responseMessage", "threadName", "dataType", "success"};

bool is_headerless_result(RowUser::Cells cells) {
  return cells.size() >= 8 && is_digits(cells[1]) && is_one_of(cells[6], {"text", "bin", ""}) &&
         is_one_of(cells[7], {"true", "false"}) &&
         ((cells[0].size() == 13 && is_digits(cells[0])) ||
          parse_timestamp(cells[0], DateOrder::day_first) ||
          parse_timestamp(cells[0], DateOrder::month_first));
}

std::optional<TableHeader> jmeter_header(const Input& input) {
  std::optional<TableHeader> header = find_tool_header(input, jmeter_columns);
  if (!header) return find_headerless_rows(input, is_headerless_result, first_jmeter_columns);
  const auto is_jmeters_own = [](const std::string& name) {
    return is_one_of(name, {"responseCode", "threadName"});
  };
  return std::ranges::any_of(header->names, is_jmeters_own) ? header : std::nullopt;
}

// An assertion may pass whatever the response was, so `success` decides where there is one.
Outcome jmeter_outcome(const ToolRow& row) {
  const std::string_view code = row["responseCode"];
  const bool has_response = !code.starts_with("Non HTTP response code");
  const bool has_failed =
      row["success"].empty()
          ? !has_response || is_failure(outcome_of(Role::status, text_cell(code)))
          : is_failure(outcome_of(Role::success, text_cell(row["success"])));
  if (!has_failed) return Outcome::success;
  return has_response ? Outcome::failure
                      : outcome_without_response(std::string(code).append(row["responseMessage"]));
}

}  // namespace

void map_jmeter_row(ToolRecord& record, const ToolRow& row, std::string& route) {
  record.start(row.line);
  record.set_outcome(jmeter_outcome(row));
  const bool ran_nothing =
      row["responseMessage"].starts_with("Number of samples in transaction : 0,");
  for (std::size_t i = 0; i < row.names.size(); ++i) {
    const std::string& name = row.names[i];
    const Cell cell = text_cell(row.cells[i]);
    if (is_one_of(name, {"elapsed", "Latency", "Connect", "IdleTime"})) {
      record.time(name, ran_nothing ? Cell() : cell, Unit::ms);
    } else if (name == "label") {
      name_request(record, name, cell.text, route);
    } else if (name == "timeStamp") {
      record.date(name, cell);
    } else if (is_one_of(name, {"success", "dataType"})) {
      record.offer(name, cell.text);
    } else if (is_one_of(name,
                         {"bytes", "sentBytes", "responseCode", "grpThreads", "allThreads"})) {
      record.detail(name, cell);
    } else {
      record.counter(name, name == "URL" && cell.text == "null" ? Cell() : cell);
    }
  }
  record.add();
}

namespace {

void read_jmeter(Reading& reading) {
  const std::optional<TableHeader> header = jmeter_header(reading.input);
  if (!header)
    throw Error("{}: no header with JMeter's elapsed and label was found", reading.input.name());
  ToolRecord record(
      reading,
      {.value = "elapsed", .delimiter = header->delimiter, .closed_loop = ClosedLoop::start});
  std::string route;
  read_tool_table(reading, *header, jmeter_columns, [&](const ToolRow& row) {
    if (row["responseCode"].empty() && row["success"].empty() && row["threadName"].empty()) {
      reading.skip(row.line);  // A spreadsheet's totals.
    } else if (parse_number(row["SampleCount"]) > Number::integer(1)) {
      reading.reject(row.line,
                     "the row sums several samples; record each by leaving mode=Statistical out "
                     "of JMeter's properties");
    } else {
      map_jmeter_row(record, row, route);
    }
  });
  record.finish();
}

}  // namespace

extern const Format jmeter_format{
    "jmeter", "JMeter's results as CSV",
    [](const Input& input, const ReadOptions&) { return jmeter_header(input).has_value(); },
    read_jmeter};

}  // namespace latdb
