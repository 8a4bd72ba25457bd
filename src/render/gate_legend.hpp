#pragma once

#include "src/render/gate_table.hpp"

// What the figures of a verdict table mean, in plain words.
namespace latdb {

// One word for how the row's change was estimated; empty if it has none.
std::string_view estimate_word(const Row& row);
// Whether the table needs a column for those words.
bool mixes_estimates(std::span<const JudgedSeries> all);
// Sentences, for the kinds of figure that these series have.
std::vector<std::string> gate_legend(std::span<const JudgedSeries> all);

}  // namespace latdb
