#pragma once

#include <unordered_map>

#include "src/page/page_series.hpp"

namespace latdb {

// Slices the runs of a page again, for what its views do not keep, and says which of its series
// each piece belongs to.
class SeriesPass {
 public:
  SeriesPass(const PageSubject& subject, std::span<const PageSeries> series);

  RunContents& run(std::size_t side) { return slicers_[side]->run(); }

  // `series` is a place among those given. Pieces of others are left out.
  using Use = std::function<void(std::size_t series, SlicePiece&)>;
  void read_values(std::size_t side, const Use& use);
  // `start_ms` is that of the piece's window, and is missing for samples without a ts. With
  // --every, each window of `width_ms` must lie within one of that.
  using UseWindow =
      std::function<void(std::size_t series, std::optional<std::int64_t> start_ms, SlicePiece&)>;
  void read_windows(std::size_t side, std::int64_t width_ms, const UseWindow& use);

 private:
  // `values` are those of a group of the page's own selection.
  std::optional<std::size_t> find(std::span<const Spelling> values, std::size_t metric) const;

  const PageSubject& subject_;
  std::vector<std::unique_ptr<Slicer>> slicers_;
  std::optional<SeriesNamer> namer_;
  std::unordered_map<std::string, std::size_t> places_;  // By series_key().
};

}  // namespace latdb
