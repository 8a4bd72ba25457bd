#include "src/read/resuming/overlap.hpp"

#include <algorithm>
#include <deque>

namespace latdb {
namespace {

constexpr std::uint64_t least_overlap_bytes = 100;

// Whether `lines` could be the last that were read of the marked file.
bool fit_before_end(LineHashes lines, const LogMark& mark) {
  for (std::int64_t back = 0; back < std::ssize(lines); ++back) {
    const std::uint32_t line = lines.rbegin()[back];
    if (back >= mark.lines || mark.hash_at(mark.lines - back).value_or(line) != line) return false;
  }
  return true;
}

}  // namespace

Overlap find_overlap(LogFile& file, const LogMark& own, std::span<const LogMark> marks) {
  Overlap overlap;
  if (marks.empty()) return overlap;
  // Each line of a monotonous file would be compared with the whole of such a tail, in vain.
  std::vector<bool> is_distinctive;
  for (const LogMark& mark : marks) is_distinctive.push_back(are_distinctive(mark.tail.lines));

  const std::int64_t lines_before = own.lines - std::ssize(own.tail.lines);
  std::vector<std::uint32_t> hashes;
  std::deque<std::uint64_t> starts;               // Of the latest lines.
  std::size_t explained = own.tail.lines.size();  // So many of `hashes` are known to be stored.
  file.seek(own.is_new() ? file.start() : own.tail.offset);
  for (std::uint64_t start = file.offset(); const auto line = file.next_line();
       start = file.offset()) {
    hashes.push_back(hash_of_line(*line));
    if (starts.size() == Landmark::most_lines) starts.pop_front();
    starts.push_back(start);
    for (std::size_t i = 0; i < marks.size(); ++i) {
      const std::vector<std::uint32_t>& tail = marks[i].tail.lines;
      if (tail.back() != hashes.back() || hashes.size() <= own.tail.lines.size()) continue;
      if (std::ranges::count(overlap.echoed, i) == 0) overlap.echoed.push_back(i);
      if (!is_distinctive[i]) continue;
      const auto shared = static_cast<std::size_t>(
          std::mismatch(tail.rbegin(), tail.rend(), hashes.rbegin(), hashes.rend()).first -
          tail.rbegin());
      // Less than the whole tail counts only at the file's start, or below its header.
      const auto header = static_cast<std::size_t>(
          std::ranges::mismatch(hashes, marks[i].head.lines).in1 - hashes.begin());
      if ((shared < tail.size() && hashes.size() - shared > header) ||
          file.offset() - starts[starts.size() - shared] < least_overlap_bytes ||
          !are_distinctive(std::span(tail).last(shared)))
        continue;
      overlap.leaves_a_gap |=
          !fit_before_end(std::span(hashes).subspan(std::max(explained, header)), marks[i]);
      overlap.ended_here.push_back(i);
      overlap.end = file.offset();
      overlap.lines = lines_before + std::ssize(hashes);
      explained = hashes.size();
    }
  }
  return overlap;
}

}  // namespace latdb
