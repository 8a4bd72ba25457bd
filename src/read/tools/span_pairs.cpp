#include "src/read/tools/span_pairs.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace latdb {
namespace {

using Pairs = std::vector<std::pair<const SpanEdge*, const SpanEdge*>>;

// Adds the spans of `edges`, which have one key, and returns how many edges are in no sound span.
std::size_t pair_in_order(std::span<const SpanEdge> edges, Pairs& pairs) {
  std::size_t flaws = edges.size();
  std::vector<const SpanEdge*> open;
  for (const SpanEdge& edge : edges) {
    if (edge.kind == SpanEdge::Kind::whole) pairs.emplace_back(&edge, &edge), --flaws;
    if (edge.kind == SpanEdge::Kind::begin) open.push_back(&edge);
    if (edge.kind != SpanEdge::Kind::end || open.empty()) continue;
    // Processes may each use an id, or hand a span from one to another.
    constexpr std::ptrdiff_t most_searched = 256;
    const auto oldest = open.rbegin() + std::min(std::ssize(open), most_searched);
    auto begin = std::ranges::find(open.rbegin(), oldest, edge.process, &SpanEdge::process);
    if (begin == oldest) begin = open.rbegin();
    if ((*begin)->time <= edge.time) flaws -= 2;
    pairs.emplace_back(*begin, &edge);
    open.erase(std::next(begin).base());
  }
  return flaws;
}

void pair_one_key(std::span<SpanEdge> edges, Pairs& pairs) {
  const std::size_t before = pairs.size();
  const std::size_t flaws = pair_in_order(edges, pairs);
  if (flaws == 0) return;
  const std::size_t in_file_order = pairs.size();
  pairs.resize(before);
  std::ranges::stable_sort(edges, {}, &SpanEdge::time);
  // Sorting mends nothing if it only takes apart a span that ends before it begins.
  const std::size_t flaws_left = pair_in_order(edges, pairs);
  if (flaws_left < flaws || (flaws_left == flaws && pairs.size() == in_file_order)) return;
  pairs.resize(before);
  std::ranges::sort(edges, {}, &SpanEdge::place);
  pair_in_order(edges, pairs);
}

}  // namespace

Pairs pair_spans(std::vector<SpanEdge>& edges) {
  std::ranges::sort(edges, {}, [](const SpanEdge& edge) { return std::tie(edge.key, edge.place); });
  Pairs pairs;
  for (auto first = edges.begin(); first != edges.end();) {
    const auto end = std::find_if(first, edges.end(),
                                  [&](const SpanEdge& edge) { return edge.key != first->key; });
    pair_one_key({first, end}, pairs);
    first = end;
  }
  std::ranges::sort(pairs, {}, [](const auto& pair) { return pair.second->place; });
  return pairs;
}

}  // namespace latdb
