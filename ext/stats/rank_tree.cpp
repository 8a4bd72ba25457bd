#include "ext/stats/rank_tree.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "ext/stats/blob.hpp"
#include "ext/stats/numbers/int128.hpp"
#include "ext/stats/numbers/value_list.hpp"

namespace latdb::stats {
namespace {

constexpr std::size_t max_slots = 32;

[[noreturn]] void throw_not_in_frame() {
  throw std::logic_error("a value left the window frame without having entered it");
}

}  // namespace

RankTree::Place RankTree::Place::of(Number value) {
  const double real = value.as_real() + 0.0;
  if (!is_wide(value)) return {real, 0};
  return {real, static_cast<std::int64_t>(wide_integer(value) - static_cast<Int128>(real))};
}

// How many slots have a place at or before `place`.
std::size_t RankTree::slots_up_to(const Node& node, Place place) {
  std::size_t count = 0;
  for (const Slot& slot : node) count += slot.place.real < place.real ? 1U : 0U;
  while (count < node.size() && node[count].place.real == place.real &&
         node[count].place.rest <= place.rest) {
    ++count;
  }
  return count;
}

// Moves the upper half of a slot's children to a new slot after it.
void RankTree::split(Node& parent, std::size_t index) {
  Node& lower = parent[index].children;
  const auto middle = lower.begin() + std::ssize(lower) / 2;
  Slot upper{middle->place, 0, {std::move_iterator(middle), std::move_iterator(lower.end())}};
  lower.erase(middle, lower.end());
  for (const Slot& slot : upper.children) upper.count += slot.count;
  parent[index].count -= upper.count;
  parent.insert(parent.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
}

void RankTree::add(Node& node, int height, Place place, std::uint64_t count) {
  std::size_t up_to = slots_up_to(node, place);
  if (height == 0) {
    if (up_to > 0 && node[up_to - 1].place == place) {
      node[up_to - 1].count += count;
    } else {
      node.insert(node.begin() + static_cast<std::ptrdiff_t>(up_to), {place, count, {}});
    }
    return;
  }
  if (up_to == 0) node[up_to++].place = place;
  Slot& slot = node[up_to - 1];
  add(slot.children, height - 1, place, count);
  slot.count += count;
  if (slot.children.size() >= max_slots) split(node, up_to - 1);
}

// Only empty nodes are dropped. The height stays logarithmic in the number of values ever added.
void RankTree::remove(Node& node, int height, Place place, std::uint64_t count) {
  const std::size_t up_to = slots_up_to(node, place);
  if (up_to == 0) throw_not_in_frame();
  const auto slot = node.begin() + static_cast<std::ptrdiff_t>(up_to - 1);
  if (height > 0) {
    remove(slot->children, height - 1, place, count);
  } else if (slot->place != place || slot->count < count) {
    throw_not_in_frame();
  }
  slot->count -= count;
  if (slot->count == 0) node.erase(slot);
}

void RankTree::add(Number value, std::uint64_t count) {
  const std::uint64_t total = add_counts(count_, count);
  add(root_, height_, Place::of(value), count);
  count_ = total;
  if (root_.size() < max_slots) return;
  Node parent;
  parent.push_back({root_.front().place, count_, std::move(root_)});
  root_ = std::move(parent);
  ++height_;
  split(root_, 0);
}

void RankTree::remove(Number value, std::uint64_t count) {
  remove(root_, height_, Place::of(value), count);
  count_ -= count;
  if (root_.empty()) height_ = 0;
}

Number RankTree::at_rank(std::uint64_t rank) const {
  const Slot* slot = root_.data();
  for (int level = height_;; --level) {
    for (; rank > slot->count; ++slot) rank -= slot->count;
    if (level == 0) break;
    slot = slot->children.data();
  }
  const auto [real, rest] = slot->place;
  if (rest == 0) return Number::real(real);
  return Number::integer(static_cast<std::int64_t>(static_cast<Int128>(real) + rest));
}

}  // namespace latdb::stats
