#pragma once

#include <deque>

#include "ext/columns/part_reader.hpp"
#include "ext/values/number_style.hpp"

namespace latdb {

class SpanTree;

// The sources and parts of one run, and what can be learnt of its fields.
class RunContents {
 public:
  struct Source {
    // What its plan says of a field: its "uses", "type" or "unit". Format 1 stored no plan.
    std::string_view planned(std::string_view field, std::string_view what) const;
    // The fields that it puts in `extra`.
    std::vector<std::string> planned_extra() const;
    std::optional<Unit> unit_of(const Field& field) const;

    std::int64_t id = 0;
    std::string name;
    std::string value_field;
    StringMap plan;  // As flat_members() gives it.
    NumberStyle numbers{};
    bool is_tools = false;  // A tool's reader declared its fields.
    std::string format{};
  };

  struct Part {
    std::int64_t id = 0;
    const Source* source = nullptr;
    std::string name;
    std::optional<std::int64_t> seq_len;
    StringMap labels;
    bool is_unordered = false;
    std::int64_t series = 0;
  };

  // Throws if there is no such run. Parts whose names are `renamed` have the new ones.
  RunContents(Tables& tables, std::string name, const StringMap& renamed = {});
  RunContents(const RunContents&) = delete;
  RunContents& operator=(const RunContents&) = delete;

  const std::string& name() const { return name_; }
  const std::deque<Source>& sources() const { return sources_; }
  // By source, and then in the order in which they began.
  const std::vector<Part>& parts() const { return parts_; }
  Tables& tables() { return tables_; }
  PartReader& reader() { return reader_; }
  // Null unless the samples are on a cluster, and so out of the reader's reach.
  DistantRuns* distant() const { return distant_; }

  // As the reader's every_portion(), opening() and read(), wherever the samples are. The portions
  // are in order. A cluster may give more of a histogram than is asked for.
  std::vector<Portion> portions(std::int64_t part);
  Portion opening(std::int64_t part);
  void read(std::span<const Portion> portions, const ColumnChoice& choice,
            const std::function<void(std::int64_t part, Columns)>& use);

  // The names of the fields of `extra` in the opening samples of each source, or in all samples.
  // Once `is_enough` has accepted one, there may be no more.
  enum class Extent : std::uint8_t { openings, all };
  std::vector<std::string> extra_names(Extent extent, const FieldFilter& is_enough);
  // The first value of a field of `extra`, as JSON.
  std::string first_value(const std::string& field);
  TimeRange time_range(std::int64_t source);
  // Whether it holds a log that `ingest --append` reads.
  bool is_appended();

  std::shared_ptr<const SpanTree> span_tree;  // SpanTree::of() keeps it here.

 private:
  Tables& tables_;
  PartReader reader_;
  std::string name_;
  DistantRuns* distant_;
  std::deque<Source> sources_;
  std::vector<Part> parts_;
};

}  // namespace latdb
