#pragma once

#include <string>
#include <string_view>

namespace latdb {

// Throws, with the command that gets its records out, if `head` starts a binary file that another
// program has to open. `is_unpacked` says that the file called `name` holds it compressed.
void refuse_container(std::string_view head, const std::string& name, bool is_unpacked);

}  // namespace latdb
