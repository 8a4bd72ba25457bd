#pragma once

// `extra` as a column for each field, and back.

#include <functional>
#include <map>

#include "ext/columns/field_column.hpp"

namespace latdb {

// By the names that leaf_names() gives.
using FieldColumns = std::map<std::string, FieldColumn, std::less<>>;
using FieldFilter = std::function<bool(const std::string& name)>;

struct Shreds {
  FieldColumn layouts;  // Tokens, as cut_out_leaves() gives them.
  FieldColumns fields;
  // The first row whose text is not a JSON object. The work stopped there.
  std::optional<std::size_t> bad_row{};
};

// `is_wanted` is asked once for each name.
Shreds shred(const Texts& extra, std::size_t size, const FieldFilter& is_wanted);

// The text that all the fields came from. Throws BlobError if they do not fit the layouts.
Texts reassemble(const FieldColumn& layouts, const FieldColumns& fields);

}  // namespace latdb
