#include "src/read/resuming/mark.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "ext/base/limits.hpp"

namespace latdb {
namespace {

struct LandmarkMatch {
  std::size_t lines = 0;
  std::uint64_t end = 0;  // Of those.
  bool ran_out = false;   // The file ended first.
};

// A line that reaches past `mark_end` was half written when it was marked.
LandmarkMatch match_landmark(LogFile& file, const Landmark& landmark, std::uint64_t mark_end) {
  file.seek(landmark.offset);
  LandmarkMatch match{0, landmark.offset};
  for (const std::uint32_t wanted : landmark.lines) {
    std::optional<std::string_view> line = file.next_line();
    if (!line && (line = file.take_half_line()) && file.offset() < mark_end) line.reset();
    match.ran_out = !line;
    if (!line || hash_of_line(line->substr(0, mark_end - match.end)) != wanted) break;
    match = {match.lines + 1, file.offset()};
  }
  return match;
}

std::size_t count_unique(LineHashes lines) {
  std::vector<std::uint32_t> sorted(lines.begin(), lines.end());
  std::ranges::sort(sorted);
  std::size_t unique = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool is_repeated = (i > 0 && sorted[i - 1] == sorted[i]) ||
                             (i + 1 < sorted.size() && sorted[i + 1] == sorted[i]);
    unique += is_repeated ? 0 : 1;
  }
  return unique;
}

// How far apart the lines of `spread` lie in a file of so many. It is a power of two.
std::int64_t spacing_for(std::int64_t lines) {
  constexpr std::uint64_t most_lines = 128;
  return static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(lines) / (most_lines + 1) + 1));
}

bool has_spread(const LogMark& mark) {
  return std::ssize(mark.spread) == mark.lines / spacing_for(mark.lines);
}

}  // namespace

std::uint32_t hash_of_line(std::string_view line) {
  return static_cast<std::uint32_t>(
      XXH3_64bits(line.data(), std::min(line.size(), limits::record_bytes)));
}

bool hardly_repeat(LineHashes lines) { return count_unique(lines) * 2 >= lines.size(); }

// Lines that repeat may still come in an order that does not.
bool are_distinctive(LineHashes lines) {
  constexpr std::size_t least_unique = 3;
  constexpr std::size_t phrase = 8;
  if (count_unique(lines) >= least_unique && hardly_repeat(lines)) return true;
  std::vector<std::uint32_t> phrases;
  for (std::size_t i = 0; i + phrase <= lines.size(); ++i)
    phrases.push_back(static_cast<std::uint32_t>(XXH3_64bits(&lines[i], phrase * sizeof lines[i])));
  return count_unique(phrases) >= 2 * phrase && hardly_repeat(phrases);
}

void LogMark::count_line(std::uint32_t hash) {
  const bool keeps_spread = has_spread(*this);
  const std::int64_t spacing = spacing_for(++lines);
  if (!keeps_spread) return;
  if (spacing != spacing_for(lines - 1)) {
    for (std::size_t i = 1; i < spread.size(); i += 2) spread[i / 2] = spread[i];
    spread.resize(spread.size() / 2);
  }
  if ((lines & (spacing - 1)) == 0) spread.push_back(hash);
}

std::optional<std::uint32_t> LogMark::hash_at(std::int64_t line) const {
  if (line < 1 || line > lines) return std::nullopt;
  if (lines - line < std::ssize(tail.lines)) return tail.lines.rbegin()[lines - line];
  const std::int64_t spacing = spacing_for(lines);
  if (line % spacing != 0 || !has_spread(*this)) return std::nullopt;
  return spread[static_cast<std::size_t>(line / spacing - 1)];
}

Kinship compare_with_mark(LogFile& file, const LogMark& mark) {
  // Two files of short numbers may begin with the same few.
  constexpr std::uint64_t least_shared_bytes = 100;
  if (file.start() != mark.head.offset ||
      match_landmark(file, mark.head, mark.offset).lines < mark.head.lines.size())
    return {};

  const LandmarkMatch records = match_landmark(file, mark.records, mark.offset);
  const auto kinship = [&](Kinship::Kind kind, std::uint64_t offset) {
    return Kinship{kind, offset, records.lines};
  };
  if (records.lines == 0) return {};
  if (records.ran_out) return kinship(Kinship::older, records.end);
  const bool begins_alike = records.end - mark.records.offset >= least_shared_bytes &&
                            are_distinctive(std::span(mark.records.lines).first(records.lines));
  if (records.lines < mark.records.lines.size())
    return begins_alike ? kinship(Kinship::diverges, records.end) : Kinship();
  if (mark.archive_bytes && mark.archive_bytes == file.archive_bytes())
    return kinship(Kinship::same, mark.offset);

  const LandmarkMatch tail = match_landmark(file, mark.tail, mark.offset);
  if (tail.ran_out) return kinship(Kinship::older, records.end);
  if (tail.lines == mark.tail.lines.size())
    return {Kinship::same, tail.end, records.lines, file.next_line() || file.has_half_line()};
  if (!begins_alike) return {};
  return kinship(tail.lines > 0 ? Kinship::diverges : Kinship::changed, tail.end);
}

MarkRelation compare_marks(const LogMark& mark, const LogMark& other) {
  using enum MarkRelation;
  if (mark.head != other.head) return unrelated;
  const auto [own_end, other_end] = std::ranges::mismatch(mark.records.lines, other.records.lines);
  const MarkRelation if_different =
      are_distinctive({mark.records.lines.begin(), own_end}) ? forked : unrelated;
  if (own_end != mark.records.lines.end() && other_end != other.records.lines.end())
    return if_different;

  const auto differ_at = [&](std::int64_t line) {
    const std::optional<std::uint32_t> own = mark.hash_at(line);
    const std::optional<std::uint32_t> others = other.hash_at(line);
    return own && others && own != others;
  };
  const LogMark& shorter = mark.lines < other.lines ? mark : other;
  for (std::int64_t back = 0; back < std::ssize(shorter.tail.lines); ++back) {
    if (differ_at(shorter.lines - back)) return if_different;
  }
  const std::int64_t spacing = spacing_for(shorter.lines);
  for (std::int64_t line = spacing; line <= shorter.lines; line += spacing) {
    if (differ_at(line)) return if_different;
  }
  if (mark.lines == other.lines) return same;
  return mark.lines > other.lines ? later : other.hash_at(mark.lines) ? earlier : maybe_earlier;
}

}  // namespace latdb
