#pragma once

#include <set>
#include <string>

#include "src/read/plan.hpp"
#include "src/read/sniff/survey.hpp"

namespace latdb {

// What a field's opening cells show together, though none shows it alone: that a status is HTTP's,
// or that "3,224,224" is a list.
class ColumnKinds {
 public:
  // `numbers` must have been decided.
  void observe(const Survey& survey, const NumberStyle& numbers);
  // `fields` are those of the plan's columns.
  void mark(Plan& plan, const Fields& fields) const;

 private:
  std::set<std::string> with_http_codes_;
  std::set<std::string, std::less<>> with_text_;
};

}  // namespace latdb
