#pragma once

#include "ext/slice/gatherer.hpp"

namespace latdb {

// Where a block's samples are among those of their part.
struct BlockPlace {
  std::size_t place_of(const Columns& samples, std::size_t row) const {
    return first_id ? static_cast<std::size_t>(samples.ids[row] - *first_id) : offset + row;
  }

  std::size_t offset = 0;  // So many come before it.
  // That of the part. It is used for a cluster, which leaves out samples but has no gaps in its
  // ids.
  std::optional<std::int64_t> first_id{};
};

// Applies a selection to one run. The answer is the same from cached blocks, packed ones and rows.
class Slicer {
 public:
  // Throws if there is no such run, or a value does not suit its field.
  Slicer(Tables& tables, std::string run, Selection selection);

  const RunContents& run() const { return run_; }
  RunContents& run() { return run_; }
  const Selector& selector() const { return selector_; }

  // Passes on the pieces, source by source.
  void slice(SliceDepth depth, const std::function<void(SlicePiece&)>& use);
  // For each part with a match: which of its samples match, in order. Past the end none does.
  std::map<std::int64_t, std::vector<bool>> matching_samples();

  // Has `work` look at what is selected from each block, on any thread, with every column and the
  // `fields` at hand. What it returns is called on this thread, in order. Samples whose wall_us is
  // below `least_wall_us` may be left out.
  using Work = std::function<std::function<void()>(const Selected&, const Columns&, BlockPlace)>;
  void visit(const FieldFilter& fields, const Work& work, double least_wall_us = 0);

  // After any of those.
  std::set<std::string> warnings() const;
  // Whether the selection goes by time, and none of the samples that it looked at has a ts.
  bool lacks_times() const { return undated_ > 0 && dated_ == 0; }

 private:
  using Parts = std::vector<const RunContents::Part*>;
  // What was selected from a block.
  using Use = std::function<void(const Selected&, const Columns&, BlockPlace)>;
  class Scan;

  std::vector<Parts> candidates_by_source() const;
  bool pass_stored_pieces(const Parts& parts, SliceDepth depth,
                          const std::function<void(SlicePiece&)>& use);
  void count_distant(const Parts& parts, const std::function<void(SlicePiece&)>& use);
  void count_distant_dates(const Parts& parts);

  bool goes_by_time() const { return selector_.has_time_limit() || selector_.selection().every_s; }
  bool goes_by_series() const {
    return selector_.selection().by.empty() && selector_.selection().compared.empty();
  }

  RunContents run_;
  Selector selector_;
  std::set<std::string> warnings_;
  std::int64_t dated_ = 0;
  std::int64_t undated_ = 0;
  std::set<const RunContents::Source*> dated_sources_;  // Those of a cluster that these two count.
};

// Throws, with the fields that there are, if one that was named is in none of the runs, and if a
// metric is a time in only some. Returns warnings about the fields that only some runs have, or
// that have a caveat.
std::vector<std::string> check_fields(std::span<const Slicer* const> slicers);

// After slicing: warnings about each != that left out no sample of any run, as a mistyped one
// would.
std::set<std::string> idle_conditions(std::span<const Slicer* const> slicers);
// After slicing: throws if the selection goes by time, and no run has timestamps.
void require_times(std::span<const Slicer* const> slicers);
// After nothing was selected from one run: throws if that may be because its log has stopped.
void require_recent_samples(const Slicer& unmatched);
// After nothing was selected: throws, unless the runs have no samples at all.
void require_no_samples(std::span<const Slicer* const> slicers);

}  // namespace latdb
