// The per-job log of UNC's real-time benchmark harnesses: eight to ten fields and no header.
//
//   adpcm_dec none 7 none 1000 123100 base 0 4096 512

#include <algorithm>
#include <array>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"

namespace latdb {
namespace {

constexpr std::array<std::string_view, 10> job_fields{
    "name",    "co_runner", "core",      "co_runner_core", "jobs",
    "wall_ns", "run_id",    "sample_id", "mem_read",       "mem_write"};
constexpr std::size_t fewest_job_fields = 8;

// Goes by the two cores and the job number, so that a bad time is an error and not chatter.
bool is_job(const std::vector<std::string_view>& words) {
  return words.size() >= fewest_job_fields && is_digits(words[2]) &&
         (words[3] == "none" || is_digits(words[3])) && is_digits(words[7]) &&
         !parse_number(words[0]) && !parse_number(words[1]) && !words[0].starts_with('#');
}

// Text copied from a web page has no-break spaces.
std::string with_plain_spaces(std::string_view line) {
  std::string plain(line);
  for (std::size_t at = 0; (at = plain.find("\u00a0", at)) != std::string::npos;) {
    plain[at] = plain[at + 1] = ' ';
  }
  return plain;
}

bool is_column_log(const Input& input, const ReadOptions&) {
  const std::vector<std::string_view> lines = opening_lines(input, 200);
  std::vector<std::string_view> words;
  const auto jobs = std::count_if(lines.begin(), lines.end(), [&](std::string_view line) {
    split_words(line, words);
    return is_job(words);
  });
  return jobs > 0 && jobs * 3 >= std::ssize(lines);
}

void read_column_log(Reading& reading) {
  LineReader lines(reading.input);
  Mapper mapper(reading, {.value = "wall_ns", .jobs_field = "jobs"});
  std::vector<std::string_view> words;
  std::string respaced;
  while (const std::optional<std::string_view> line = lines.next()) {
    split_words(*line, words);
    const Position position = lines.position();
    if (words.empty()) continue;
    if (!is_job(words)) split_words(respaced = with_plain_spaces(*line), words);
    if (is_job(words)) {
      // In older logs the ninth field is a word, such as "(null)".
      const bool has_memory = words.size() > fewest_job_fields + 1 ||
                              (words.size() > fewest_job_fields && parse_number(words[8]));
      const std::size_t count =
          has_memory ? std::min(words.size(), job_fields.size()) : fewest_job_fields;
      mapper.set_fields(std::span(job_fields).first(count));
      mapper.add(std::span(words).first(count), position);
    } else if (position.unterminated) {
      reading.skip_cut_short(position.line);
    } else if (words.size() > 4 && is_digits(words[2]) && is_digits(words[4])) {
      reading.reject(position.line, "a job needs 8 fields, the last of them its number");
    } else {
      reading.skip(position.line);
    }
  }
  mapper.finish();
}

}  // namespace

extern const Format column_log_format{"column-log",
                                      "Job times of real-time experiments, in eight to ten columns",
                                      is_column_log, read_column_log};

}  // namespace latdb
