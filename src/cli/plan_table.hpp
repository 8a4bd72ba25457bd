#pragma once

#include "src/render/output.hpp"
#include "src/store/ingest/preview.hpp"

namespace latdb {

// What --show-plan prints for `file`.
void write_preview(Output& out, const std::string& file, const Preview& preview);

}  // namespace latdb
