#pragma once

#include "ext/slice/measure.hpp"
#include "ext/slice/selection.hpp"
#include "ext/slice/spellings.hpp"
#include "ext/slice/windows.hpp"

namespace latdb {

// A field of --by, made ready for one run.
class Divider {
 public:
  // Throws if the edges do not suit the field.
  Divider(RunContents& run, const Grouping& grouping);

  const RunField& field() const { return field_; }
  bool reads(const std::string& name) const {
    return ranged_ ? ranged_->reads(name) : name == field_.extra;
  }
  // Only for ranges. Without edges, they are this unit times the powers of two.
  const std::optional<Measure>& ranged() const { return ranged_; }
  const std::vector<Number>& edges() const { return edges_; }
  double unit_of_powers() const;
  // The group of each of the view's rows. A range is spelled as "[512,2048)".
  Spellings divide(SampleView& view) const;

 private:
  std::string edge_text(Number edge) const;
  Spelling range_text(std::optional<Number> from, std::optional<Number> below) const;
  Spellings by_edges(const Numbers& amounts) const;
  Spellings by_powers_of_two(const Numbers& amounts, double unit) const;

  RunField field_;
  std::optional<Measure> ranged_;
  std::vector<Number> edges_;  // Ascending.
};

// The start of the window that each of the view's rows is in.
Spellings windows_of(SampleView& view, const Windows& windows);

}  // namespace latdb
