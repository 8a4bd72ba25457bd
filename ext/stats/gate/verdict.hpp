#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace latdb::stats {

// From best to worst.
enum class Verdict : std::uint8_t {
  ok,
  improved,
  too_few_samples,
  inconclusive,
  added,
  removed,
  regressed,
  now_failing,
};

constexpr std::array<std::string_view, 8> verdict_names{
    "ok",    "improved", "too_few_samples", "inconclusive",
    "added", "removed",  "regressed",       "now_failing"};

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
