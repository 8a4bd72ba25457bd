#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "src/read/chunks/read_ahead.hpp"
#include "src/read/map/span_check.hpp"
#include "src/read/map/stall_watch.hpp"
#include "src/read/sniff/sniffer.hpp"

namespace latdb {

// Turns the records of every format into samples. It holds back the first of them for the Sniffer,
// and then follows one Plan for each list of fields.
class Mapper {
 public:
  explicit Mapper(Reading& reading, const Dialect& dialect = {});

  // Names the cells of the records that follow. Cheap when the fields are the same as before.
  void set_fields(std::span<const std::string_view> paths, std::span<const Declared> declared = {});
  void add(std::span<const Cell> cells, const Origin& origin);
  // For untyped cells.
  void add(std::span<const std::string_view> texts, Position position);
  // The records are spans of traces, which these fields identify.
  void check_spans(std::vector<std::string> ids) { spans_.emplace(reading_, std::move(ids)); }
  // For a line format: lets other threads parse ahead, with such scanners from now on.
  void read_ahead(ScannerMaker make_scanner);
  // Between two records, adds those that have been parsed ahead, and counts their lines.
  std::int64_t add_parsed_lines();
  // Must follow the last record.
  void finish();

 private:
  struct Shape {
    std::shared_ptr<const Fields> fields;
    std::shared_ptr<Plan> plan;
    std::vector<std::string> paths{};  // As the file has them, whatever a format file calls them.
  };

  void check_limits(const Fields& fields, std::int64_t line) const;
  void conclude_survey();
  void map(Shape& shape, std::span<const Cell> cells, const Origin& origin);
  std::span<const Cell> without_missing(std::span<const Cell> cells);
  std::span<const Cell> with_fixed(std::span<const Cell> cells, std::int64_t line);
  void mind_stalls(std::span<const Cell> cells);
  bool is_cut_short(const Plan& plan, std::span<const Cell> cells,
                    const std::optional<BadCell>& bad) const;
  void refuse(const Field& field, const Cell& cell, std::string_view problem, std::int64_t line);

  Reading& reading_;
  ClosedLoop closed_loop_;
  Sniffer sniffer_;
  Survey survey_;
  std::map<std::string, Shape> shapes_;
  std::size_t shape_bytes_ = 0;
  Shape* shape_ = nullptr;
  std::vector<Cell> cells_;
  std::vector<Cell> blanked_cells_;
  Fields fixed_fields_;  // Those of --set, and then the wrappers'.
  std::vector<std::string_view> envelope_;
  std::vector<Cell> completed_cells_;  // Those of the fixed fields, and then the record's own.

  SampleBuilder builder_;
  std::optional<ReadAhead> ahead_;
  std::int64_t last_line_ = 0;

  std::int64_t stored_ = 0;
  std::int64_t added_ = 0;
  StallWatch stalls_;
  std::optional<SpanCheck> spans_;
  bool times_differ_ = false;
  std::optional<Number> first_time_;
  // The last record that was stored, to tell whether a last line is cut short.
  std::shared_ptr<const Plan> previous_plan_;
  bool previous_ended_in_value_ = false;
};

}  // namespace latdb
