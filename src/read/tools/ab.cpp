// The file of ApacheBench's -g, in whole milliseconds:
//
//   starttime                 seconds     ctime  dtime  ttime  wait
//   Sun Mar 01 10:00:00 2026  1772359200  1      11     12     10

#include "src/read/format.hpp"
#include "src/read/tools/tool_record.hpp"
#include "src/read/tools/tool_table.hpp"

namespace latdb {
namespace {

const ToolColumns ab_columns{{"ttime", "ctime", "dtime", "wait", "seconds"}, {}};

void read_ab(Reading& reading) {
  const std::optional<TableHeader> header = find_tool_header(reading.input, ab_columns);
  if (!header) throw Error("{}: the header of ab -g was not found", reading.input.name());
  ToolRecord record(reading, "ttime", header->delimiter);
  read_tool_table(reading, *header, ab_columns, [&](const ToolRow& row) {
    if (row["seconds"].empty()) return reading.skip(row.line);  // A spreadsheet's totals.
    record.start(row.line);
    record.date("seconds", text_cell(row["seconds"]), Unit::s);
    for (const char* const name : {"ttime", "ctime", "dtime", "wait"})
      record.time(name, text_cell(row[name]), Unit::ms);
    // ab sorts the rows by ttime. As counted values they have no order to be taken for a drift.
    record.add(1);
  });
  reading.note("ab does not say here which requests failed; see its summary");
  record.finish();
}

}  // namespace

extern const Format ab_format{"ab", "The file of ApacheBench's -g",
                              [](const Input& input, const ReadOptions&) {
                                return input.opens_with_mark("dtime") &&
                                       find_tool_header(input, ab_columns).has_value();
                              },
                              read_ab};

}  // namespace latdb
