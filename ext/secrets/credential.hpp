#pragma once

#include <cstdint>
#include <string_view>

// What a credential is, going by a value and its name. docs/formats.md has the same as a table.
namespace latdb {

// What stands in the place of a hidden value. As a pattern of --where, it matches that value.
constexpr std::string_view mask = "***";

// Which values of a field are credentials. Each takes in those of the one before.
enum class Secrecy : std::uint8_t {
  none,         // `max_tokens`, `cache_key`, `password_length`.
  if_random,    // `key`, which is more often a store's.
  unless_word,  // `token`, which may be a language model's: a word or a number.
  always,       // `password`. Only a flag, a small count or a measurement is none.
};

// Quick. If not, `text` is no name of a credential, and has none within it.
bool hints_at_credential(std::string_view text);

// By the last words of the name, in any spelling, and by the fields that it is nested in.
Secrecy secrecy_of(std::string_view name);
// For the KEY of a KEY=VALUE within a text, which may be percent-encoded.
Secrecy secrecy_of_key(std::string_view key, bool is_in_query);
// What a field passes on to those nested in it.
constexpr Secrecy inherited(Secrecy outer) {
  return outer == Secrecy::none ? outer : static_cast<Secrecy>(static_cast<int>(outer) - 1);
}

bool is_credential(Secrecy secrecy, std::string_view value);
// Whether it is such a word as "Basic", which stands before the credential itself.
bool is_scheme(std::string_view word);

}  // namespace latdb
