// The rules for a table's header, its totals and its failures, each asked directly.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "src/read/map/outcome.hpp"
#include "src/read/sniff/table_header.hpp"
#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

TEST_CASE("the header is the first row of names that heads the rows below") {
  struct Rule {
    std::string_view text;
    std::string_view names;  // Between slashes. Empty if there is no header.
  };
  constexpr Rule rules[] = {
      {"op,latency_ms\nget,1\n", "op/latency_ms"},
      {"op;latency_ms\nget;1,5\n", "op/latency_ms"},
      {"op\tlatency, in ms\nget\t1\n", "op/latency, in ms"},
      {"| op | latency_ms |\n|---|---|\n| get | 1 |\n", "/op/latency_ms/"},
      {"op   latency_ms\nget  1\n", "op/latency_ms"},
      {"\"op\",\"latency (ms)\"\nget,1\n", "op/latency (ms)"},
      {",latency_ms\n0,1\n", "/latency_ms"},
      // Titles, also those that are padded or speak of a latency.
      {"Nightly results\n\nop,latency_ms\nget,1\n", "op/latency_ms"},
      {"Latency,\nop,latency_ms\nget,1\n", "op/latency_ms"},
      {"# made by bench\nop,latency_ms\nget,1\n", "op/latency_ms"},
      // A row of units, or a failure without a number, is no second header.
      {"op,latency\n,ms\nget,1\n", "op/latency"},
      {"op,latency_ms,error\nget,,timeout\nget,1,\n", "op/latency_ms/error"},
      // Names need not speak of a latency, except between spaces, where prose would pass.
      {"a,b\n1,2\n3,4\n", "a/b"},
      {"all done\nin 3\n", ""},
      {"get,1\nput,2\n", ""},
      {"op=get,latency_ms=1\nop=put,latency_ms=2\n", ""},
  };
  for (const Rule& rule : rules) {
    const Input input("in", open_memory(rule.text));
    const std::optional<TableHeader> header = find_table_header(input, {}, table_delimiters);
    CHECK_MESSAGE((header ? fmt::format("{}", fmt::join(header->names, "/")) : "") == rule.names,
                  rule.text);
  }
}

class NoSink final : public Sink {
 public:
  SeriesId series(const SeriesKey&) override { return 0; }
  void add(SeriesId, const Sample&) override {}
  void declare_jobs(SeriesId, std::int64_t) override {}
};

// The first cells of the rows that are kept of `table`, whose rows end at a slash.
std::string records_of(std::string_view table, const ReadOptions& options) {
  Input input("in", open_memory(table));
  NoSink sink;
  Receipt receipt;
  Reading reading{input, options, sink, receipt};
  std::vector<std::string> kept;
  TotalRowFilter filter(reading, options, [&](std::span<const std::string_view> cells, Position) {
    kept.emplace_back(cells.front());
  });
  const std::vector<std::string_view> rows = split(table, '/');
  const std::vector<std::string_view> names = split(rows.front(), ',');
  filter.start_table(std::vector<std::string>(names.begin(), names.end()));
  for (const std::string_view row : std::span(rows).subspan(1)) filter.add(split(row, ','), {});
  filter.end_table();
  CHECK(receipt.skipped_lines == std::ssize(rows) - 1 - std::ssize(kept));
  return fmt::format("{}", fmt::join(kept, " "));
}

TEST_CASE("a row named like a total is skipped only where it can sum up the table") {
  struct Rule {
    std::string_view table;
    std::string_view kept;
    TotalsRule totals = TotalsRule::by_place;
    const char* name_field = "";
  };
  constexpr Rule rules[] = {
      {"op,ms/get,1/put,2/Total,3", "get put"},
      {"op,ms/get,1/put,2/TOTAL:,3/Average,1.5", "get put"},
      // Where a number or a date belongs, anywhere and as a phrase too.
      {"run,ms/1,5/Mean,5/2,6", "1 2"},
      {"date,ms/2026-01-01,5/99th percentile,5", "2026-01-01"},
      // Outside the name column, a subtotal would join a series.
      {"host,ms/a,1/Subtotal,1/b,2", "a b"},
      // Among the records, or more than once, the word is a name.
      {"op,ms/get,1/total,2/put,3", "get total put"},
      {"op,ms/total,1/get,2/total,3", "total get total"},
      {"op,ms/get,1/total,2/total,3", "get total total"},
      // An everyday word in the name column is a name, unless its row has gaps.
      {"op,ms/get,1/max,2", "get max"},
      {"op,host,ms/get,a,1/max,,2", "get"},
      {"op,ms/get,1/count users,2", "get count users"},
      // There is nothing for these to sum up.
      {"op,ms/sum,1/count,2/summary,50/max,7", "sum count summary max"},
      {"op,ms/get,1/Total,2", "get Total", TotalsRule::by_place, "op"},
      {"run,ms/1,5/Total,5", "1 Total", TotalsRule::keep},
      {"op,ms/max,1/get,2/total,3/put,4", "get put", TotalsRule::skip},
  };
  for (const Rule& rule : rules) {
    ReadOptions options;
    options.totals = rule.totals;
    options.name_field = rule.name_field;
    CHECK_MESSAGE(records_of(rule.table, options) == rule.kept, rule.table);
  }
}

TEST_CASE("a field's name and its cell tell how an operation ended") {
  struct Rule {
    std::string_view field;
    std::string_view cells;  // Between bars.
    Outcome outcome;
  };
  constexpr Rule rules[] = {
      {"status", "200|204|302|200 OK|ok|SUCCESS||-", Outcome::success},
      {"status", "400|404|503|599|503 Service Unavailable|HTTP 500|5xx", Outcome::failure},
      {"status", "000|timeout|TIMED_OUT|Status.Failed|not_found|UNAVAILABLE", Outcome::unanswered},
      {"status", "0|-1|600|ECONNRESET|OOM|killed|Bad Gateway", Outcome::unknown},
      {"http_code", "500", Outcome::failure},
      {"grpc_code", "0|OK", Outcome::success},
      {"grpc_code", "14|DEADLINE_EXCEEDED", Outcome::unanswered},
      {"exit_code", "0|", Outcome::success},
      {"exit_code", "1|137|-9", Outcome::unanswered},
      {"ok", "true|yes|1|", Outcome::success},
      {"success", "false|N|0", Outcome::unanswered},
      {"failed", "false|0|", Outcome::success},
      {"failed", "true|1", Outcome::unanswered},
      {"error", "|null|<nil>|no error|0|200|0.003", Outcome::success},
      {"error", "connection reset|1|true", Outcome::unanswered},
      {"result", "404|ok", Outcome::success},
      {"result", "FAIL|ValueError", Outcome::unanswered},
  };
  for (const Rule& rule : rules) {
    for (const std::string_view cell : split(rule.cells, '|')) {
      CHECK_MESSAGE(outcome_of(Field(rule.field).role, text_cell(cell)) == rule.outcome, rule.field,
                    "=", cell);
    }
  }
}

}  // namespace
}  // namespace latdb
