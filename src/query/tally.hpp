#pragma once

// What the rates of a group are made of.

#include "ext/slice/coverage.hpp"
#include "ext/slice/slicer.hpp"
#include "src/store/runs.hpp"

namespace latdb {

// The time of a group, or of one of the trials that it pools.
struct GroupCover : Cover {
  // Of a window: the run began or ended well within it, and this is only the part covered.
  bool is_partial = false;
  const Cover* whole = nullptr;  // Of a window: what it is cut from.
};

struct Tally {
  void add(const Tally& other);

  std::optional<double> seconds() const { return seconds_of({covers.begin(), covers.end()}); }
  bool is_partial() const;
  // These are NULL where they are unknown. `name` is one of stats::rate_names.
  Value rate(std::string_view name) const;
  // What a budget holds. A failure counts for nothing, or a dead server would keep up any rate.
  double held_rate(std::string_view name) const;
  Value failed_pct() const { return share_of(n_failed); }
  Value share_of(std::int64_t samples) const;

  std::int64_t n_samples = 0;
  std::int64_t n_failed = 0;
  Yield yield{};
  std::vector<const GroupCover*> covers{};  // Some may repeat.
};

// The time that the rates of a slice of one run are over. docs/report.md has the rules.
class SliceCovers {
 public:
  // `holder` has the slicer's run. If they `are_kept_apart`, sources cover only their own time.
  SliceCovers(Database& holder, const Slicer& slicer, bool are_kept_apart = false);

  // It points into this, which need not keep the slicer.
  Tally tally_of(const SlicePiece& piece);

 private:
  std::int64_t series_key(std::int64_t series, std::int64_t source) const;
  const GroupCover& window_cover(const std::string& start, std::size_t whole);

  std::map<std::int64_t, std::int64_t> kinds_;  // Of sources. No cover spans two kinds.
  Coverage coverage_;
  std::vector<GroupCover> covers_;
  std::optional<Windows> windows_;
  std::map<std::pair<std::string, std::size_t>, GroupCover> window_covers_;
  double from_ = -HUGE_VAL;  // The selection's limits.
  double until_ = HUGE_VAL;
};

}  // namespace latdb
