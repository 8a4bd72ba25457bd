#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "ext/values/field.hpp"
#include "src/read/reading.hpp"

namespace latdb {

// What the objects around an array of samples say about all of them:
//
//   {"name":"decode","seq_len":128,"unit":"ms","latency":[1,2,3]}
class OuterFields {
 public:
  explicit OuterFields(const ReadOptions& options) : options_(options) {}

  // Whether a field decides the series of a sample or its time.
  bool describes_samples(const Field& field) const;

  // Keeps the member if it describes samples, or if it `is_detail` and no time, which would be
  // that of them all. Returns whether that is news.
  bool add(const Field& field, const Cell& cell, bool is_detail = false);
  std::size_t size() const { return members_.size(); }
  // Forgets those added since size() was `count`.
  void shorten_to(std::size_t count);

  // Appends the members for which the record has no field of its own, the innermost first.
  void complete(std::vector<std::string_view>& paths, std::vector<Cell>& cells);

 private:
  struct Member {
    Field field;
    Cell cell;
    std::string text;
  };

  Role role_of(std::string_view path);

  const ReadOptions& options_;
  std::vector<Member> members_;
  std::map<std::string, Role, std::less<>> roles_;
};

}  // namespace latdb
