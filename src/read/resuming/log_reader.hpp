#pragma once

#include "src/read/reading.hpp"
#include "src/read/resuming/mark.hpp"
#include "src/read/resuming/recorded_samples.hpp"
#include "src/read/routes/routes.hpp"

namespace latdb {

// The start of a file that the run holds, though it reaches past the file's mark.
struct StoredStart {
  std::uint64_t bytes = 0;
  std::int64_t samples = 0;  // In them. It matters only if they end within a line.
};

// The file has whole lines, but no reader finds a record among them.
class NoRecords : public UnreadableLog {
 public:
  NoRecords(std::string_view cause, std::int64_t line_count)
      : UnreadableLog("{}", cause), lines(line_count) {}

  std::int64_t lines;
};

// Reads a log on from its mark, a bounded number of lines at a time. Each lot is read behind the
// file's opening, and so just as it would be if the whole file were read at once.
class LogReader {
 public:
  struct Lot {
    RecordedSamples samples;
    Receipt receipt;
  };

  // Unless the mark is new, compare_with_mark() has found the file the same.
  LogReader(LogFile& file, LogMark mark, StoredStart stored = {});

  // Moves the mark past the lot. Null if there is no more, or the file was truncated meanwhile.
  std::unique_ptr<Lot> read(const ReadOptions& options, Routes* routes = nullptr);

  LogMark& mark() { return mark_; }
  // Until then the mark must not be stored, since it would offer those samples again.
  bool is_past_stored_start() const { return mark_.offset >= stored_.bytes; }
  // Whether the last lot ended only because it was full.
  bool has_backlog() const { return has_backlog_; }
  // After read() gave null: the line at which an unfinished record begins.
  std::optional<std::int64_t> waiting_line() const { return waiting_line_; }
  // Whether the last line that was read has turned out to be longer.
  bool resumes_after_cut_line() const { return resumes_after_cut_line_; }
  // The file cannot grow, so its last record is read even without a line break.
  void take_for_finished() { is_finished_ = true; }
  // The file is never truncated, and may lose what lies before the mark.
  void take_for_stream() { is_stream_ = true; }

 private:
  // Those that follow the mark, behind the opening.
  struct Lines {
    std::size_t size() const { return hashes.size(); }

    std::string text;
    std::vector<std::uint32_t> hashes{};
    // Each has one more, for the end.
    std::vector<std::uint64_t> offsets{};
    std::vector<std::size_t> places{};  // In `text`.
    bool is_full = false;
    bool ends_unbroken = false;  // The last has no line break.
  };

  void complete_last_line(std::string_view line);
  bool may_end_within_a_number() const;
  Lines next_lines();
  std::string text_before(std::size_t bytes) const;
  Excerpt excerpt_of(const Lines& lines) const;
  std::unique_ptr<Lot> parse(const std::string& text, Excerpt& excerpt, const ReadOptions& options,
                             Routes* routes) const;
  void move_landmarks(const Lines& lines, std::size_t count, const Excerpt& excerpt);
  void move_opening(const Lines& lines, std::size_t count, const Excerpt& excerpt);

  LogFile& file_;
  LogMark mark_;
  StoredStart stored_;
  std::uint64_t first_offset_ = mark_.offset;
  std::shared_ptr<const FirstHalves> first_halves_;
  std::string opening_;
  std::int64_t opening_lines_ = 0;
  std::vector<std::uint64_t> tail_offsets_;  // Of each line of the mark's tail.
  std::optional<std::int64_t> waiting_line_;
  bool has_backlog_ = false;
  bool is_stream_ = false;
  bool is_finished_ = false;
  bool resumes_after_cut_line_ = false;
  bool ends_its_lines_ = false;  // What was read before shows that its writer does.
  bool has_read_all_ = false;    // Of a file that ends without a line break.
};

}  // namespace latdb
