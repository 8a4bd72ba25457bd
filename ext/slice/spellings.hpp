#pragma once

// A field as text. Cells are the same only if the file spelled them alike, as for --label.

#include "ext/slice/run_field.hpp"
#include "ext/slice/sample_view.hpp"

namespace latdb {

struct Spelling {
  enum Kind : char { missing = '-', text = 't', number = 'n', truth = 'b', range = 'r' };

  // As output shows it: a number if that prints as the file has it, which 3.10 does not.
  Value shown() const;
  // What it is sorted by.
  Value rank() const;

  Kind kind = missing;
  std::string written{};
};

// The spellings of some samples, each held once or a few times.
struct Spellings {
  const Spelling& at(std::size_t sample) const {
    return distinct[codes.empty() ? 0 : codes[sample]];
  }

  std::vector<Spelling> distinct;
  // For each sample, an index of `distinct`. Where that has only one, there need be none.
  std::vector<std::uint32_t> codes{};
};

// For the `rows` of `view`.
Spellings spellings_of(const RunField& field, SampleView& view);

}  // namespace latdb
