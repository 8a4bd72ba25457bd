#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace latdb::stats {

// On a busy machine, one unchanged build in 200 has a series whose median is this many times that
// of its rerun. No smaller factor keeps quiet.
constexpr double beyond_any_noise = 2.5;

// From best to worst.
enum class Verdict : std::uint8_t {
  ok,
  faster,  // As `improved`, but in one execution a side, so a rerun might be too.
  improved,
  too_few_samples,
  inconclusive,
  added,
  removed,
  slower,  // The same for `regressed`.
  regressed,
  now_failing,
};

constexpr std::array<std::string_view, 10> verdict_names{
    "ok",    "faster",  "improved", "too_few_samples", "inconclusive",
    "added", "removed", "slower",   "regressed",       "now_failing"};

constexpr std::string_view verdict_name(Verdict verdict) {
  return verdict_names[static_cast<std::size_t>(verdict)];
}

constexpr std::optional<Verdict> parse_verdict(std::string_view name) {
  for (std::size_t i = 0; i < verdict_names.size(); ++i) {
    if (verdict_names[i] == name) return static_cast<Verdict>(i);
  }
  return std::nullopt;
}

// Whether more rounds of a race would leave it as it is.
constexpr bool is_decided(Verdict verdict) {
  return verdict != Verdict::too_few_samples && verdict != Verdict::inconclusive;
}

// A strict gate also fails on what could not be judged.
constexpr bool fails_gate(Verdict verdict, bool is_strict) {
  return verdict >= Verdict::regressed ||
         (is_strict && verdict >= Verdict::too_few_samples && verdict != Verdict::added);
}

}  // namespace latdb::stats
