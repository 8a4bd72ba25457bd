#include "src/read/logs/mark.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <deque>

namespace latdb {
namespace {

struct LandmarkMatch {
  std::size_t lines = 0;
  std::uint64_t end = 0;  // Of those.
  bool ran_out = false;   // The file ended first.
};

LandmarkMatch match_landmark(LogFile& file, const Landmark& landmark) {
  file.seek(landmark.offset);
  LandmarkMatch match{0, landmark.offset};
  for (const std::uint32_t wanted : landmark.lines) {
    const std::optional<std::string_view> line = file.next_line();
    match.ran_out = !line;
    if (!line || hash_of_line(*line) != wanted) break;
    match = {match.lines + 1, file.offset()};
  }
  return match;
}

// Whether another file could hardly have the `shared` lines of `landmark` by chance. Equal requests
// in one second give equal lines, and so do short numbers.
bool is_telling(std::span<const std::uint32_t> shared, std::uint64_t bytes,
                const Landmark& landmark) {
  constexpr std::ptrdiff_t least_lines = 3;
  constexpr std::uint64_t least_bytes = 100;
  const auto unique = std::ranges::count_if(
      shared, [&](std::uint32_t line) { return std::ranges::count(landmark.lines, line) == 1; });
  return bytes >= least_bytes && unique >= least_lines && unique * 2 >= std::ssize(shared);
}

}  // namespace

std::uint32_t hash_of_line(std::string_view line) {
  return static_cast<std::uint32_t>(XXH3_64bits(line.data(), line.size()));
}

Kinship compare_with_mark(LogFile& file, const LogMark& mark) {
  if (file.start() != mark.head.offset) return {};
  const LandmarkMatch head = match_landmark(file, mark.head);
  if (head.lines < mark.head.lines.size())
    return {head.ran_out ? Kinship::older : Kinship::unrelated};

  const LandmarkMatch records = match_landmark(file, mark.records);
  if (records.ran_out) return {Kinship::older, records.lines > 0 ? records.end : 0};
  const bool begins_alike = is_telling(std::span(mark.records.lines).first(records.lines),
                                       records.end - mark.records.offset, mark.records);
  if (records.lines < mark.records.lines.size())
    return {begins_alike ? Kinship::diverges : Kinship::unrelated, records.end};
  if (mark.archive_bytes && mark.archive_bytes == file.archive_bytes()) return {Kinship::older};

  const LandmarkMatch tail = match_landmark(file, mark.tail);
  if (tail.ran_out) return {Kinship::older, records.end};
  if (tail.lines == mark.tail.lines.size()) return {Kinship::same, tail.end};
  if (!begins_alike) return {};
  return {tail.lines > 0 ? Kinship::diverges : Kinship::changed, tail.end};
}

bool begins_as_marked(std::string_view opening, const LogMark& mark) {
  if (mark.records.offset >= opening.size()) return false;
  RawLines lines(open_memory(opening.substr(mark.records.offset)), 0);
  std::size_t shared = 0;
  for (const std::uint32_t wanted : mark.records.lines) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) break;
    if (hash_of_line(*line) != wanted) return false;
    ++shared;
  }
  return shared > 0;
}

std::optional<Overlap> find_overlap(LogFile& file, const LogMark& own, std::vector<LogMark> marks) {
  // Each line of a monotonous file would be compared with the whole of such a tail, in vain.
  std::erase_if(marks, [&](const LogMark& mark) {
    return mark.id == own.id ||
           !is_telling(mark.tail.lines, mark.offset - mark.tail.offset, mark.tail);
  });
  if (marks.empty()) return std::nullopt;
  std::optional<Overlap> last;
  std::vector<std::uint32_t> first_lines;
  std::deque<std::pair<std::uint32_t, std::uint64_t>> recent;  // Each line's hash and start.
  std::int64_t count = own.lines - std::ssize(own.tail.lines);
  file.seek(own.is_new() ? file.start() : own.tail.offset);
  for (std::uint64_t start = file.offset(); const auto line = file.next_line();
       start = file.offset()) {
    ++count;
    const std::uint32_t hash = hash_of_line(*line);
    if (first_lines.size() < Landmark::most_lines) first_lines.push_back(hash);
    if (recent.size() == Landmark::most_lines) recent.pop_front();
    recent.emplace_back(hash, start);
    for (const LogMark& mark : marks) {
      const std::vector<std::uint32_t>& tail = mark.tail.lines;
      if (tail.back() != hash || count <= own.lines) continue;
      std::size_t shared = 0;
      while (shared < std::min(tail.size(), recent.size()) &&
             tail[tail.size() - 1 - shared] == recent[recent.size() - 1 - shared].first)
        ++shared;
      // Less than the whole tail counts only at the file's start, or below its header.
      const auto header =
          std::ranges::mismatch(first_lines, mark.head.lines).in1 - first_lines.begin();
      if (shared < tail.size() && count - static_cast<std::int64_t>(shared) > header) continue;
      const std::uint64_t bytes = file.offset() - recent[recent.size() - shared].second;
      if (!is_telling(std::span(tail).last(shared), bytes, mark.tail)) continue;
      const Overlap before = last.value_or(Overlap{0, own.lines});
      last = {file.offset(), count, before.leaves_a_gap || count - before.lines > mark.lines};
    }
  }
  return last;
}

}  // namespace latdb
