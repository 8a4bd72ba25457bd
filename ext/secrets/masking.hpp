#pragma once

#include <map>
#include <string>
#include <string_view>

#include "ext/secrets/credential.hpp"

// Takes secrets out of text: of URLs, headers, pairs, command lines, JSON and SQL, however those
// are nested. JSON stays valid, and text that has been masked does not change again.
namespace latdb {

// Quick. If not, without_credentials() leaves `text` as it is, unless its field has some secrecy.
bool may_hold_credential(std::string_view text);
// For storing the value of a field of that `secrecy`.
std::string without_credentials(std::string_view text, Secrecy secrecy);

// For publishing a value, of `field` if it has one. It also loses every value of a query string,
// and every literal of a statement.
std::string masked_value(std::string_view text, std::string_view field = {});
// The same for text with figures of latdb's own, which must not be taken for a statement's.
std::string masked_sentence(std::string_view text);

// Keeps texts apart that masking has made alike.
class Lookalikes {
 public:
  // `masked`, followed by " (2)" if `original` is the second text to have become that, and so on.
  std::string numbered(std::string_view original, std::string masked);

 private:
  std::map<std::string, std::map<std::string, std::size_t>> numbers_;
};

}  // namespace latdb
