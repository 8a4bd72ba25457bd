#include "src/read/resuming/log_reader.hpp"

#include <algorithm>

#include "src/read/format.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {
namespace {

// A lot is read and stored in a fraction of a second.
constexpr std::size_t lot_bytes = 4 * limits::mebibyte;
constexpr std::size_t lot_lines = 50'000;
// Each costs a reading of the whole lot.
constexpr std::size_t most_blanked_lines = 200;

std::string without_blanked(std::string text, std::span<const LineError> blanked) {
  for (const LineError& error : blanked) {
    std::size_t start = 0;
    for (std::int64_t line = 1; line < error.line; ++line) start = text.find('\n', start) + 1;
    text.erase(start, text.find('\n', start) - start);
  }
  return text;
}

}  // namespace

LogReader::LogReader(LogFile& file, LogMark mark, StoredStart stored)
    : file_(file), mark_(std::move(mark)), stored_(stored) {
  if (mark_.is_new()) return;
  ends_its_lines_ = true;
  file_.seek(mark_.opening_start);
  while (file_.offset() < mark_.opening_end) {
    const std::optional<std::string_view> line = file_.next_line();
    if (!line) break;
    (opening_ += *line) += '\n';
    ++opening_lines_;
  }
  file_.seek(mark_.tail.offset);
  for (std::size_t i = 0; i < mark_.tail.lines.size(); ++i) {
    tail_offsets_.push_back(file_.offset());
    std::optional<std::string_view> line = file_.next_line();
    if (!line) line = file_.take_half_line();
    if (line && file_.offset() > mark_.offset) complete_last_line(*line);
  }
}

// The file was taken for finished, and its writer has since gone on with the line that ended it.
void LogReader::complete_last_line(std::string_view line) {
  const std::uint32_t half = mark_.tail.lines.back();
  resumes_after_cut_line_ = half != hash_of_line(line);
  ends_its_lines_ = resumes_after_cut_line_;
  for (std::vector<std::uint32_t>* hashes :
       {&mark_.records.lines, &mark_.tail.lines, &mark_.spread}) {
    if (!hashes->empty() && hashes->back() == half) hashes->back() = hash_of_line(line);
  }
  if (mark_.opening_end == mark_.offset) mark_.opening_end = file_.offset();
  mark_.offset = file_.offset();
}

// A pipe that goes on from an earlier one is a copy of a log that grows, and will come again.
bool LogReader::may_end_within_a_number() const {
  const std::string_view half = file_.half_line();
  return is_stream_ && ends_its_lines_ && !half.empty() &&
         (is_digit(half.back()) || half.back() == '.');
}

LogReader::Lines LogReader::next_lines() {
  file_.seek(mark_.is_new() ? file_.start() : mark_.offset);
  file_.look_again();
  Lines lines{opening_};
  for (;;) {
    lines.offsets.push_back(file_.offset());
    lines.places.push_back(lines.text.size());
    lines.is_full = !lines.ends_unbroken &&
                    (lines.text.size() - opening_.size() >= lot_bytes || lines.size() == lot_lines);
    if (lines.is_full || lines.ends_unbroken) return lines;
    std::optional<std::string_view> line = file_.next_line();
    if (!line && is_finished_ && may_end_within_a_number()) is_finished_ = false;
    if (!line && is_finished_) lines.ends_unbroken = (line = file_.take_half_line()).has_value();
    if (!line) return lines;
    lines.hashes.push_back(hash_of_line(*line));
    lines.text += *line;
    if (!lines.ends_unbroken) lines.text += '\n';
  }
}

std::string LogReader::text_before(std::size_t bytes) const {
  const std::uint64_t resumed = file_.offset();
  const bool is_part = first_offset_ - file_.start() > bytes;
  file_.seek(is_part ? first_offset_ - bytes : file_.start());
  if (is_part) file_.next_line();
  std::string text;
  for (std::optional<std::string_view> line;
       file_.offset() < first_offset_ && (line = file_.next_line());)
    (text += *line) += '\n';
  file_.seek(resumed);
  return text;
}

Excerpt LogReader::excerpt_of(const Lines& lines) const {
  const auto begun =
      std::lower_bound(lines.offsets.begin(), lines.offsets.end() - 1, stored_.bytes);
  Excerpt excerpt{opening_lines_, mark_.lines_before_opening, mark_.lines,
                  opening_lines_ + (begun - lines.offsets.begin())};
  if (*begun > stored_.bytes) excerpt.doubtful_line = excerpt.known_lines;
  excerpt.known_records = stored_.samples;
  excerpt.is_cut = lines.is_full || file_.has_half_line();
  excerpt.is_last = is_finished_ && !lines.is_full;
  excerpt.first_halves = first_halves_;
  if (first_offset_ > 0 && (!is_stream_ || mark_.offset == first_offset_))
    excerpt.text_before = [this](std::size_t bytes) { return text_before(bytes); };
  return excerpt;
}

// A reader gives up at some kinds of bad line even with --skip-bad, and is then tried without it.
std::unique_ptr<LogReader::Lot> LogReader::parse(const std::string& text, Excerpt& excerpt,
                                                 const ReadOptions& options, Routes* routes) const {
  const Excerpt given = excerpt;
  std::vector<LineError> blanked;
  for (;;) {
    auto lot = std::make_unique<Lot>();
    std::string failure;
    try {
      Input input(file_.name(), open_text(without_blanked(text, blanked)));
      input.set_written_at(time_of_writing(file_.descriptor()).value_or(input.written_at()));
      input.set_excerpt(excerpt = given);
      read_input(input, options, lot->samples, lot->receipt, routes);
      lot->samples.finish();
      if (!excerpt.first_record) failure = why_no_records(file_.name(), lot->receipt);
    } catch (const LineError& error) {
      if (!options.skip_bad && !given.is_known(error.line)) throw;
      if (blanked.size() < most_blanked_lines) {
        blanked.push_back(error);
        continue;
      }
      failure = error.what();
    } catch (const Error& error) {
      stop_if_asked();
      failure = error.what();
    }
    if (!failure.empty()) {
      if (!blanked.empty()) failure = blanked.front().what();
      if (!mark_.is_new()) throw Error("{}", failure);
      throw NoRecords(failure, std::ranges::count(text, '\n'));
    }
    for (const LineError& error : blanked) {
      if (!given.is_known(error.line) && lot->receipt.bad_records++ == 0)
        lot->receipt.notes.push_back(fmt::format("first bad record: {}", error.what()));
    }
    return lot;
  }
}

std::unique_ptr<LogReader::Lot> LogReader::read(const ReadOptions& options, Routes* routes) {
  waiting_line_.reset();
  if (has_read_all_) return nullptr;
  const Lines lines = next_lines();
  has_backlog_ = lines.is_full;
  if (!is_stream_ && file_.was_truncated()) return nullptr;
  if (lines.size() == 0) {
    if (file_.has_half_line()) waiting_line_ = mark_.lines + 1;
    return nullptr;
  }
  Excerpt excerpt = excerpt_of(lines);
  std::unique_ptr<Lot> lot = parse(lines.text, excerpt, options, routes);

  // A half line that gave no record stays unread, in case its writer does come back to it.
  std::int64_t after_last = opening_lines_ + std::ssize(lines.hashes) + 1;
  has_read_all_ = lines.ends_unbroken;
  if (lines.ends_unbroken && excerpt.last_passed_line == after_last - 1) --after_last;
  // A header waits for its first record, so that every opening has one.
  const std::int64_t count = std::min(excerpt.unfinished_record.value_or(after_last),
                                      excerpt.idle_header.value_or(after_last)) -
                             opening_lines_ - 1;
  if (count <= 0) {
    if (lines.is_full) {
      throw Error("{}:{}: no record ends within the limit of {} MiB or {} lines", file_.name(),
                  mark_.lines + 1, lot_bytes / limits::mebibyte, with_commas(lot_lines));
    }
    if (!is_finished_) waiting_line_ = mark_.lines + 1;
    return has_read_all_ && !mark_.is_new() ? std::move(lot) : nullptr;
  }
  const auto taken = static_cast<std::size_t>(count);
  move_landmarks(lines, taken, excerpt);
  move_opening(lines, taken, excerpt);
  stored_.samples = excerpt.known_records;
  first_halves_ = excerpt.first_halves;
  mark_.offset = lines.offsets[taken];
  for (const std::uint32_t hash : std::span(lines.hashes).first(taken)) mark_.count_line(hash);
  mark_.archive_bytes.reset();
  return lot;
}

void LogReader::move_landmarks(const Lines& lines, std::size_t count, const Excerpt& excerpt) {
  const auto fill = [](Landmark& landmark, std::span<const std::uint32_t> hashes) {
    hashes = hashes.first(std::min(hashes.size(), Landmark::most_lines - landmark.lines.size()));
    landmark.lines.insert(landmark.lines.end(), hashes.begin(), hashes.end());
  };
  const std::span hashes = std::span(lines.hashes).first(count);
  std::size_t before_records = 0;
  if (mark_.is_new()) {
    before_records = static_cast<std::size_t>(excerpt.first_record.value_or(1) - 1);
    mark_.head.offset = lines.offsets.front();
    mark_.records.offset = lines.offsets[before_records];
    fill(mark_.head, hashes.first(before_records));
  }
  fill(mark_.records, hashes.subspan(before_records));

  std::vector<std::uint32_t>& tail = mark_.tail.lines;
  for (std::size_t i = count - std::min(count, Landmark::most_lines); i < count; ++i) {
    tail.push_back(hashes[i]);
    tail_offsets_.push_back(lines.offsets[i]);
  }
  const auto surplus =
      std::max<std::ptrdiff_t>(std::ssize(tail) - std::ptrdiff_t{Landmark::most_lines}, 0);
  tail.erase(tail.begin(), tail.begin() + surplus);
  tail_offsets_.erase(tail_offsets_.begin(), tail_offsets_.begin() + surplus);
  mark_.tail.offset = tail_offsets_.front();
}

// The opening grows with the mark until it has enough records, and always ends between two.
void LogReader::move_opening(const Lines& lines, std::size_t count, const Excerpt& excerpt) {
  const auto index_of = [&](std::int64_t line) {
    return static_cast<std::size_t>(std::max<std::int64_t>(line - opening_lines_ - 1, 0));
  };
  const std::size_t end = excerpt.after_opening ? index_of(*excerpt.after_opening) : count;
  const std::size_t first = excerpt.header ? index_of(*excerpt.header) : 0;
  if (mark_.is_new() || excerpt.header) {
    mark_.opening_start = lines.offsets[first];
    mark_.lines_before_opening = mark_.lines + static_cast<std::int64_t>(first);
    opening_.clear();
    opening_lines_ = 0;
  } else if (mark_.opening_end < mark_.offset || opening_.size() >= limits::mebibyte) {
    return;
  }
  mark_.opening_end = lines.offsets[end];
  opening_.append(lines.text, lines.places[first], lines.places[end] - lines.places[first]);
  opening_lines_ += static_cast<std::int64_t>(end - first);
}

}  // namespace latdb
