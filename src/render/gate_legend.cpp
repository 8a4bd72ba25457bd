#include "src/render/gate_legend.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace latdb {
namespace {

struct Estimate {
  std::string_view word;
  std::string_view meaning;
};

constexpr Estimate by_halves{"halves", "compares the faster half of each side's executions"};
constexpr Estimate by_ranks{"ranks", "is the median ratio of a head execution to a base one"};
constexpr Estimate by_means{"means", "compares the geometric means of the sides' executions"};
constexpr Estimate by_samples{"samples", "compares the percentiles of the sides' samples"};

const Estimate* estimate_of(const Row& row) {
  const std::string& method = row["method"].text();
  if (method.empty()) return nullptr;
  if (method == "faster_halves") return &by_halves;
  if (method == "hodges_lehmann") return &by_ranks;
  return method == "order_statistics" ? &by_samples : &by_means;
}

template <class Test>
bool has_row(std::span<const JudgedSeries> all, Test test) {
  return std::ranges::any_of(
      all, [&](const JudgedSeries& series) { return std::ranges::any_of(series.stats, test); });
}

std::vector<const Estimate*> estimates_in(std::span<const JudgedSeries> all) {
  std::vector<const Estimate*> used{&by_halves, &by_ranks, &by_means, &by_samples};
  std::erase_if(used, [&](const Estimate* estimate) {
    return !has_row(all, [&](const Row& row) { return estimate_of(row) == estimate; });
  });
  return used;
}

}  // namespace

std::string_view estimate_word(const Row& row) {
  const Estimate* const estimate = estimate_of(row);
  return estimate == nullptr ? "" : estimate->word;
}

bool mixes_estimates(std::span<const JudgedSeries> all) { return estimates_in(all).size() > 1; }

std::vector<std::string> gate_legend(std::span<const JudgedSeries> all) {
  // With one execution a side, base and head are what they seem, and the change is between them.
  const auto is_repeated = [](const Row& row) {
    return !row["method"].is_null() &&
           std::max(row["sources_base"].integer(), row["sources_head"].integer()) > 1;
  };
  const auto is_paired = [](const Row& row) { return !row["rounds"].is_null(); };
  if (!has_row(all, is_repeated) && !has_row(all, is_paired)) return {};

  std::vector<std::string> lines{
      "Base and head are medians over the executions, and the change need not be their ratio."};
  const auto is_tail_of_one = [](const Row& row) {
    return row["stat"].text() != "p50" && !row["method"].is_null() &&
           row["n_head"].integer() == row["sources_head"].integer();
  };
  if (has_row(all, is_tail_of_one)) {
    lines.emplace_back(
        "An execution of one sample has no tail: that sample is all its percentiles.");
  }
  const std::vector<const Estimate*> used = estimates_in(all);
  for (const Estimate* const estimate : used) {
    lines.push_back(fmt::format("The change {}{}.",
                                used.size() > 1 ? fmt::format("by {} ", estimate->word) : "",
                                estimate->meaning));
  }
  if (!has_row(all, is_paired)) {
    lines.emplace_back("The intervals hold the true changes, all together, with 95% confidence.");
    return lines;
  }
  lines.emplace_back(
      "The interval bounds the true change: above zero proves a rise, and within budget passes.");
  lines.emplace_back("The executions ran in pairs. Rounds is how many of them the verdict took.");
  if (has_row(all, [](const Row& row) { return row["stat"].text() == "slow"; })) {
    lines.emplace_back(
        "Slow counts an execution's samples over 1.5 times its median; the change is in count + "
        "1.");
  }
  return lines;
}

}  // namespace latdb
