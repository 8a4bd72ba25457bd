#pragma once

#include <string>
#include <string_view>

// Undoes the escapes behind which a credential's name or its punctuation may hide.
namespace latdb {

// For a string of JSON. Only a \u for ASCII can be part of a name or a sign, so the others stay.
std::string without_escapes(std::string_view text);
std::string percent_decoded(std::string_view text);

// As nginx, Apache, a URL and HTML write a quote that lies within a value.
bool has_escaped_quote(std::string_view text);
// With the characters of ASCII that such a value has escaped. Other bytes might not be valid text.
std::string with_plain_signs(std::string_view text);

}  // namespace latdb
