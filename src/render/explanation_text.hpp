#pragma once

#include "src/explain/explanation.hpp"
#include "src/render/row_writer.hpp"

namespace latdb {

// For people: what slow means, the findings, where the time went, and the slowest samples.
void write_explanation(Output& out, OutputFormat format, const explain::Question& question,
                       const explain::Explanation& explanation);

}  // namespace latdb
