// JMeter's CSV results (.jtl), in milliseconds:
//
//   timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,...
//   1767225600123,291,Home,200,OK,Users 1-2,text,true,...

#include "src/read/format.hpp"
#include "src/read/sniff/table_header.hpp"
#include "src/read/sniff/total_rows.hpp"
#include "src/read/tools/requests.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

std::optional<ToolColumns> jmeter_header(const Input& input) {
  const std::initializer_list<std::string_view> others{
      "timeStamp", "responseCode", "responseMessage", "success", "Latency",
      "IdleTime",  "Connect",      "SampleCount",     "URL",     "threadName"};
  for (const std::string_view own : {"responseCode", "threadName"}) {
    if (auto columns = find_columns(input, {"elapsed", "label", own}, others)) return columns;
  }
  return std::nullopt;
}

bool is_headerless_result(std::span<const std::string_view> cells) {
  return cells.size() >= 8 && cells[0].size() == 13 && is_digits(cells[0]) && is_digits(cells[1]) &&
         is_one_of(cells[6], {"text", "bin", ""}) && is_one_of(cells[7], {"true", "false"});
}

// Without a header only the first eight columns are certain: settings choose the others.
std::optional<ToolColumns> jmeter_columns(const Input& input) {
  if (std::optional<ToolColumns> columns = jmeter_header(input)) return columns;
  const std::vector<std::string_view> lines = opening_lines(input, 1);
  RowSplitter splitter(',');
  if (!lines.empty()) splitter.split(lines.front());
  if (!is_headerless_result(splitter.cells())) return std::nullopt;
  ToolColumns columns;
  columns.names = {"timeStamp",       "elapsed",    "label",    "responseCode",
                   "responseMessage", "threadName", "dataType", "success"};
  while (columns.names.size() < splitter.cells().size()) {
    columns.names.push_back(fmt::format("column{}", columns.names.size() + 1));
  }
  return columns;
}

// A spreadsheet's totals or units. It sums the response codes too, and a request may be labelled
// "Total".
bool is_added_row(const ToolTable& table) {
  const auto text = [&](std::string_view name) { return table.text(table.column(name)); };
  if (is_one_of(lowered(text("success")), {"true", "false"})) return false;
  const std::string_view code = text("responseCode");
  if (code.empty() && text("success").empty() && text("threadName").empty()) return true;
  const bool is_labelled_result =
      table.column("label") == 0 && (code.size() == 3 || !text("threadName").empty());
  return is_units_row(table.cells()) ||
         (TotalRowFilter::has_caption(table.cells()) && !is_labelled_result);
}

void read_jmeter(Reading& reading) {
  std::optional<ToolColumns> columns = jmeter_columns(reading.input);
  if (!columns) {
    throw Error("{}: no header with JMeter's elapsed and label was found", reading.input.name());
  }
  ToolTable table(reading, std::move(*columns));
  ToolMapper mapper(reading, "elapsed");
  const std::size_t code = table.column("responseCode");
  const std::size_t message = table.column("responseMessage");
  const std::size_t success = table.column("success");
  const std::size_t sample_count = table.column("SampleCount");
  std::string route;
  while (table.next()) {
    if (is_added_row(table)) {
      reading.skip(table.line());
      continue;
    }
    if (table.cell(sample_count).as_number() > Number::integer(1)) {
      reading.reject(table.line(),
                     "the row sums several samples; record each by leaving mode=Statistical out "
                     "of JMeter's properties");
      continue;
    }
    mapper.start(table.line());
    if (table.text(code).starts_with("Non HTTP response code")) {
      fail_unanswered(mapper, std::string(table.text(code)).append(table.text(message)));
    } else if (table.text(success).empty()
                   ? marks_failure(Role::status, text_cell(table.text(code)))
                   : marks_failure(Role::success, text_cell(table.text(success)))) {
      mapper.set_failed();
    }
    for (std::size_t i = 0; i < table.names().size(); ++i) {
      const std::string& name = table.names()[i];
      const Cell cell = text_cell(table.text(i));
      if (is_one_of(name, {"elapsed", "Latency", "Connect", "IdleTime"})) {
        mapper.time(name, table.number(i), Unit::ms);
      } else if (name == "label") {
        name_request(mapper, name, cell.text, route);
      } else if (name == "timeStamp") {
        const std::optional<double> time = table.timestamp(i);
        time ? mapper.set_timestamp(time) : mapper.detail(name, cell);
      } else if (is_one_of(name, {"success", "dataType"})) {
        mapper.offer(name, cell.text);
      } else if (is_one_of(name,
                           {"bytes", "sentBytes", "responseCode", "grpThreads", "allThreads"})) {
        mapper.detail(name, table.cell(i));
      } else if (name != "URL" || cell.text != "null") {
        mapper.counter(name, cell);
      }
    }
    mapper.add();
  }
  mapper.finish();
}

}  // namespace

extern const Format jmeter_format{
    "jmeter",
    [](const Input& input, const ReadOptions&) { return jmeter_columns(input).has_value(); },
    read_jmeter};

}  // namespace latdb
