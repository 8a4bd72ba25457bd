#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

#include "src/read/map/cell_reader.hpp"
#include "src/read/map/plain_lines.hpp"

namespace latdb {

// Turns records of named fields into samples, for every format in which users choose the names.
// It finds the latency, its unit and the series, and keeps the other fields in `extra`.
class RecordMapper {
 public:
  // `default_value` names the latency field of a format that fixes it. `delimiter` is that of a
  // table, which hints at its decimal mark.
  explicit RecordMapper(Reading& reading, const std::string& default_value = {},
                        char delimiter = NumberStyle::no_delimiter);

  // Names the cells of the records that follow. Cheap when the names are the same as before.
  void set_fields(std::span<const std::string_view> paths);
  void add(std::span<const Cell> cells, Position position);
  // For untyped cells.
  void add(std::span<const std::string_view> texts, Position position);
  // After a record, adds the lines that follow it in the input for as long as PlainLines can, and
  // counts them. `line` is the record's own. Now and then `locate` is asked for the parts of it
  // that hold the cells; it returns none if other values there could change what the rest of it
  // means.
  template <typename Locate>
  std::int64_t add_plain_lines(std::string_view line, Locate locate) {
    return shape_->may_be_plain ? take_plain_lines(line, Locator(std::ref(locate))) : 0;
  }
  // Must follow the last record.
  void finish();

  // Makes the field `name` the number of jobs that the harness was asked to run.
  void take_jobs_from(std::string name) { jobs_field_ = std::move(name); }

 private:
  using Locator = std::function<std::vector<std::string_view>()>;
  struct Shape {
    std::shared_ptr<const Fields> fields;
    std::optional<Layout> layout;
    bool may_be_plain = false;
  };
  using BadCell = CellReader::BadCell;

  std::int64_t take_plain_lines(std::string_view line, const Locator& locate);
  void require_few_fields(Position position) const;
  void conclude_survey();
  void require_field(std::string_view option, const std::string& typed) const;
  void describe_value();
  void observe_names();
  Layout lay_out(std::shared_ptr<const Fields> fields);
  bool is_failed_attempt(const Layout& layout) const;
  void map(const Layout& layout, std::span<const Cell> cells, Position position);
  bool is_cut_short(const Layout& layout, std::span<const Cell> cells,
                    const std::optional<BadCell>& bad) const;
  void refuse(const Layout& layout, std::span<const Cell> cells, Position position, BadCell bad);
  void skip_record(const Layout& layout, std::span<const Cell> cells, Position position);

  Reading& reading_;
  std::string wanted_value_;
  std::string jobs_field_;
  std::map<std::string, Shape> shapes_;
  std::size_t shape_bytes_ = 0;
  Shape* shape_ = nullptr;
  Survey survey_;
  std::vector<std::string> names_seen_;
  std::optional<Field> value_;
  std::set<std::string> fields_of_unnamed_;  // Of surveyed records with a latency and no name.
  CellReader reader_;
  std::optional<PlainLines> plain_lines_;
  std::shared_ptr<const Fields> plain_fields_;  // Those that it was learned for.
  int records_until_lesson_ = 0;

  std::vector<Cell> cells_;
  bool was_stored_ = false;  // Of the record last mapped.
  // The last that was stored, to tell whether a last line is cut short.
  std::shared_ptr<const Fields> previous_fields_;
  bool previous_ended_in_value_ = false;
};

}  // namespace latdb
