#pragma once

#include "src/page/json_text.hpp"
#include "src/render/output.hpp"

namespace latdb {

// Writes one self-contained HTML page: the styles and scripts of src/page/html/, and `data` for
// them to draw. Its Content-Security-Policy allows those very files and nothing else.
void write_page(Output& out, const JsonText& data);

}  // namespace latdb
