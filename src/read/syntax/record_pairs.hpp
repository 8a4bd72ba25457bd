#pragma once

#include <unordered_map>

#include "src/read/reading.hpp"
#include "src/read/syntax/record_pattern.hpp"

namespace latdb {

// For each key of pair-by, the record that waits for its second half. An empty one says that none
// does. Since many never get theirs, the oldest are forgotten.
class FirstHalves {
 public:
  // Null if nothing is known of `key`.
  const std::string* find(const std::string& key) const;
  void set(const std::string& key, std::string_view record);
  // Takes in what an earlier part of the log says of the keys that are still unknown.
  void add_earlier(const FirstHalves& earlier);

  // How much of the log before its first excerpt these account for.
  std::size_t bytes_looked_back = 0;

 private:
  std::unordered_map<std::string, std::string> newer_;
  std::unordered_map<std::string, std::string> older_;
  std::size_t newer_bytes_ = 0;
};

// Samples that are spread over two records, by a format file's regex-before, regex-after and
// pair-by. Records of other keys may lie between them:
//
//   [7] LOG:  statement: SELECT 1
//   [9] LOG:  statement: SELECT 2
//   [7] LOG:  duration: 0.5 ms
class RecordPairs {
 public:
  explicit RecordPairs(Reading& reading);

  // The groups that only regex-before has, and then those of regex-after.
  std::span<const std::string_view> names() const { return names_; }
  bool is_first_half(std::string_view record) const { return before_.is_found_in(record); }
  bool is_second_half(std::string_view record) const { return after_.is_found_in(record); }

  // These two take the records in their order. The cells last until the next call.
  void remember(std::string_view first_half, std::int64_t line);
  std::span<const std::string_view> complete(std::string_view second_half, std::int64_t line);
  // Must follow the last record.
  void finish();

 private:
  std::optional<std::string> key_of(std::string_view record);
  void reach(std::int64_t line);
  std::string take_first_half(const std::string& key, bool is_needed);
  void look_back(const Excerpt& excerpt);
  bool fill_from(std::string_view first_half);

  Reading& reading_;
  RecordPattern before_;
  RecordPattern after_;
  RecordPattern key_;
  std::vector<std::string_view> names_;
  std::vector<std::size_t> places_;  // Of each group of regex-before, in `names_`.
  std::vector<std::string_view> cells_;
  std::string first_half_;
  FirstHalves waiting_;
  bool is_past_opening_ = false;   // Of an excerpt.
  bool has_first_halves_ = false;  // The log has shown one that gives a field.
};

}  // namespace latdb
