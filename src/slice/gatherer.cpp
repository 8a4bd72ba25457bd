#include "src/slice/gatherer.hpp"

#include <cmath>

#include "ext/stats/distribution.hpp"
#include "ext/stats/sample_order.hpp"
#include "src/workers.hpp"

namespace latdb {
namespace {

// Only each part's own order is stored, so a group of several parts is put in this one: the first
// twentieth of every part, then the second, and so on. Bursts then show in the sample order, and
// mere differences between the parts do not.
template <typename T>
void interleave(const T* values, std::span<const std::size_t> starts, std::size_t size, T* out) {
  constexpr std::size_t rounds = stats::SampleOrder::block_count;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t part = 0; part < starts.size(); ++part) {
      const std::size_t count = (part + 1 < starts.size() ? starts[part + 1] : size) - starts[part];
      // Each part rounds in its own way, or those with few values would all fill the same rounds.
      const std::size_t phase = part * 13 % rounds;
      const T* const first = values + starts[part];
      out = std::copy(first + (round * count + phase) / rounds,
                      first + ((round + 1) * count + phase) / rounds, out);
    }
  }
}

void put_in_time_order(std::vector<SlicePiece::Point>& points,
                       std::span<const std::size_t> starts) {
  if (std::ranges::all_of(points, [](const auto& point) { return point.ts.has_value(); })) {
    return void(std::ranges::stable_sort(points, {}, &SlicePiece::Point::ts));
  }
  std::vector<SlicePiece::Point> mixed(points.size());
  interleave(points.data(), starts, points.size(), mixed.data());
  points = std::move(mixed);
}

}  // namespace

void Gatherer::add_to(Pile& pile, const Selected& selected, std::size_t first,
                      const Selected::Group& group) const {
  SlicePiece& piece = pile.piece;
  piece.n_samples += static_cast<std::int64_t>(group.end - first);
  piece.n_failed += group.n_failed;
  piece.is_unordered |= selected.part->is_unordered;
  if (std::exchange(pile.last_part, selected.part) != selected.part)
    pile.part_starts.push_back(pile.values.size());
  const Numbers& values = selected.metrics[piece.metric];
  for (std::size_t i = first; i < group.end; ++i) {
    if (values.kinds[i] != Numbers::null) pile.values.push(values.at(i));
  }
  for (std::size_t i = first; i < group.end && depth_ == SliceDepth::timelines; ++i) {
    if (!values.has(i)) continue;
    piece.timeline.push_back(
        {selected.ts.has(i) ? std::optional(selected.ts.at(i).as_real()) : std::nullopt,
         values.at(i).as_real()});
  }
}

void Gatherer::add(const Selected& selected) {
  std::size_t first = 0;
  for (const Selected::Group& group : selected.groups) {
    const auto [place, is_new] = first_piles_.try_emplace(group.key.identity(), piles_.size());
    for (std::size_t metric = 0; metric < selected.metrics.size(); ++metric) {
      if (is_new) piles_.push_back({{selected.part->source, group.key, metric}});
      add_to(piles_[place->second + metric], selected, first, group);
    }
    first = group.end;
  }
}

SlicePiece Gatherer::finish(Pile& pile, SliceDepth depth) {
  SlicePiece piece = std::move(pile.piece);
  piece.n = std::ssize(pile.values);
  if (depth == SliceDepth::distributions || piece.is_unordered) {
    piece.distribution = stats::encode_distribution(std::move(pile.values));
    return piece;
  }
  if (pile.part_starts.size() > 1) {
    stats::KeyBuffer& keys = pile.values.keys();
    stats::KeyBuffer mixed;
    mixed.resize(keys.size());
    interleave(keys.begin(), pile.part_starts, keys.size(), mixed.begin());
    keys = std::move(mixed);
    if (depth == SliceDepth::timelines) put_in_time_order(piece.timeline, pile.part_starts);
  }
  stats::EncodedValues encoded = stats::encode_values(std::move(pile.values));
  piece.distribution = std::move(encoded.distribution);
  piece.order = std::move(encoded.order);
  return piece;
}

void Gatherer::flush(const std::function<void(SlicePiece&)>& use) {
  Workers<SlicePiece> workers(use);
  for (Pile& pile : piles_) workers.add([&] { return finish(pile, depth_); }, pile.values.size());
  workers.finish();
  piles_.clear();
  first_piles_.clear();
}

}  // namespace latdb
