#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace latdb {

// An event of a trace that begins or ends a span, or is a whole one.
struct SpanEdge {
  enum class Kind : std::uint8_t { begin, end, whole };

  std::array<std::uint64_t, 2> key;  // A hash of what the two edges of a span have in common.
  double time;
  std::uint64_t place;  // Of its text, rising in the file's order.
  std::int64_t line;
  std::uint32_t size;
  std::uint32_t process;  // A hash too.
  std::uint32_t clock;    // Which of the file's clocks its time is by.
  Kind kind;
};

// Returns the beginning and the end of each span, which point into `edges`, in the order of their
// ends in the file. Events need not be sorted, so those of one key are taken in order of time where
// that leaves fewer of them unpaired or ending before they begin.
std::vector<std::pair<const SpanEdge*, const SpanEdge*>> pair_spans(std::vector<SpanEdge>& edges);

}  // namespace latdb
