#pragma once

#include <string>
#include <string_view>

#include "src/page/json_text.hpp"
#include "src/render/output.hpp"

namespace latdb {

// Writes one self-contained HTML page: the styles and scripts of src/page/html/, and `data` for
// them to draw. Its Content-Security-Policy allows those very files and nothing else.
void write_page(Output& out, const JsonText& data);

// A name as the page shows it: control characters made visible, and shortened if it is very long.
Value page_name(std::string_view name);

}  // namespace latdb
