#pragma once

#include <re2/re2.h>
#include <simdjson.h>

#include "src/read/input/line_reader.hpp"
#include "src/read/options.hpp"

// A format's patterns. Each thread needs its own, since those that share an RE2 wait for one
// another.
namespace latdb {

// A pattern whose named groups are fields.
class RecordPattern {
 public:
  // Throws, naming `option`, if `pattern` is not valid or has no such group.
  RecordPattern(std::string_view option, std::string_view pattern, Escapes escapes);

  std::span<const std::string_view> names() const { return names_; }
  std::optional<std::size_t> index_of(std::string_view name) const;

  // Much quicker than match().
  bool is_found_in(std::string_view record) const;
  // Sets cells(), if the pattern is found. They last as long as `record`, and until the next call.
  bool match(std::string_view record);
  std::span<std::string_view> cells() { return cells_; }

 private:
  std::string_view unescape(std::string_view text, std::string& buffer);

  std::shared_ptr<const RE2> pattern_;
  Escapes escapes_;
  std::map<int, std::string> groups_;
  std::vector<std::string_view> names_;
  std::vector<re2::StringPiece> matches_;
  std::vector<std::string_view> cells_;
  std::vector<std::string> unescaped_;
  simdjson::dom::parser json_;
  bool was_at_start_ = false;  // The last match.
};

// A format file's record-start and record-goes-on. Without the first, each line is a record.
class RecordBounds {
 public:
  explicit RecordBounds(const ReadOptions& options);

  bool has_single_lines() const { return !start_; }
  bool starts_record(std::string_view line) const;
  // Adds to `record` the `lines` up to the next that starts one. Returns false if none follows.
  bool complete(std::string& record, LineReader& lines, const Input& input) const;
  // The same, but goes on past the lines that match record-goes-on.
  bool extend(std::string& record, LineReader& lines, const Input& input) const;

 private:
  bool gather(std::string& record, LineReader& lines, const Input& input, const RE2* goes_on) const;

  std::shared_ptr<const RE2> start_;
  std::shared_ptr<const RE2> goes_on_;
};

}  // namespace latdb
