#pragma once

// The bytes of one column of a block. docs/blobs.md has the layout. Decoding throws BlobError.

#include "ext/columns/field_column.hpp"

namespace latdb {

std::string encode_numbers(Numbers numbers, std::size_t size);
Numbers decode_numbers(std::string_view bytes, std::size_t size);

std::string encode_field(const FieldColumn& field);
FieldColumn decode_field(std::string_view bytes, std::size_t size);

}  // namespace latdb
