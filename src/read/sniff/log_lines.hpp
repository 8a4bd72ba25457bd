#pragma once

#include <string>
#include <vector>

#include "src/read/reading.hpp"
#include "src/read/sniff/regex_advice.hpp"
#include "src/read/sniff/survey.hpp"

namespace latdb {

// The lines of a log whose records stand among other text, for as long as its latency is being
// guessed. They show whether the guess would read only a few of many like lines.
class LogLines {
 public:
  // Before any of the input is consumed.
  explicit LogLines(Reading& reading);

  // Must come before the line's record goes to the Mapper.
  void add(std::string_view text, std::int64_t line, bool is_record) {
    if (!is_settled_) keep(text, line, is_record);
  }
  // The records so far showed no latency, and another survey begins.
  void start_again();
  // Throws if `value`, where that is a guess, is a stray field of lines that mostly lack it.
  void settle(const Survey& survey, const Field& value);
  // Throws the --regex that reads the log's times, if it has any outside its fields. `cause` says
  // why the fields will not do.
  void offer_regex(std::string_view cause) const;

 private:
  struct Line {
    std::int64_t number;
    std::string text;
  };

  using Texts = std::span<const std::string_view>;

  // `count` is how many of those `read` stand among the `skipped`.
  void refuse_stray_field(const Field& value, Texts read, Texts skipped,
                          std::ptrdiff_t count) const;
  void refuse_lesser_field(const Field& value, Texts read, Texts skipped,
                           std::ptrdiff_t count) const;
  void keep(std::string_view text, std::int64_t line, bool is_record);
  RegexAdvice advice() const { return advise_regex(opening_, is_whole_, reading_.options); }
  [[noreturn]] void refuse(std::string_view cause, const RegexAdvice& advice) const;

  const Reading& reading_;
  Input::Ahead opening_;
  bool is_whole_;
  bool is_settled_;
  // Since the survey began: its first lines, and of the later ones those that are its records.
  std::vector<Line> first_lines_;
  std::vector<Line> later_records_;
  std::vector<Line> lines_before_;  // The first of the survey before.
};

}  // namespace latdb
