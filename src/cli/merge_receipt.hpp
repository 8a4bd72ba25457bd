#pragma once

#include "src/transfer/merge/merge.hpp"

namespace latdb {

// What merge, push and pull say of the `other` database.
void tell_merged(const std::string& other, const Merged& merged);

}  // namespace latdb
