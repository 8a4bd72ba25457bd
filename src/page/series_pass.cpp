#include "src/page/series_pass.hpp"

#include <cmath>

#include "ext/values/timestamp.hpp"

namespace latdb {

SeriesPass::SeriesPass(const PageSubject& subject, std::span<const PageSeries> series)
    : subject_(subject) {
  std::vector<const Selector*> selectors;
  for (const PageSubject::Side& side : subject.sides) {
    slicers_.push_back(std::make_unique<Slicer>(subject.whole.tables(), side.run, side.selection));
    selectors.push_back(&slicers_.back()->selector());
  }
  namer_.emplace(selectors);
  for (const PageSeries& one : series) places_.emplace(series_key(one.key), places_.size());
}

std::optional<std::size_t> SeriesPass::find(std::span<const Spelling> values,
                                            std::size_t metric) const {
  const Selection& selection = subject_.sides.front().selection;
  SeriesName series = namer_.value().name(values);
  if (selection.names_metrics()) add_label(series.labels, "metric", selection.metrics[metric]);
  if (selection.every_s) add_window_label(series.labels, values.back(), selection.zone);
  const auto found = places_.find(series_key(series));
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

void SeriesPass::read_values(std::size_t side, const Use& use) {
  slicers_[side]->slice(SliceDepth::values, [&](SlicePiece& piece) {
    if (const auto series = find(piece.key.spellings(), piece.metric)) use(*series, piece);
  });
}

void SeriesPass::read_windows(std::size_t side, std::int64_t width_ms, const UseWindow& use) {
  Selection selection = subject_.sides[side].selection;
  const std::optional<Windows> own = selection.windows();
  selection.every_s = static_cast<double>(width_ms) / 1000;
  Slicer slicer(subject_.whole.tables(), subject_.sides[side].run, std::move(selection));
  slicer.slice(SliceDepth::distributions, [&](SlicePiece& piece) {
    std::vector<Spelling> values = piece.key.spellings();
    const std::optional<double> start_s = parse_timestamp(values.back().written);
    const std::int64_t start_ms = std::llround(start_s.value_or(0) * 1000);
    if (start_s && own) values.back().written = own->start_text(own->at(start_ms * 1000).start_us);
    if (const auto series = find(values, piece.metric))
      use(*series, start_s ? std::optional(start_ms) : std::nullopt, piece);
  });
}

}  // namespace latdb
