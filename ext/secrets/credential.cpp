#include "ext/secrets/credential.hpp"

#include <algorithm>
#include <array>

#include "ext/base/text.hpp"
#include "ext/secrets/escapes.hpp"

namespace latdb {
namespace {

// Each list has a space on both sides of every word.
constexpr std::string_view credential_words =
    " password passwd pwd passphrase passcode dbpass secret authorization cookie credential jwt "
    "bearer jsessionid phpsessid ";
// Before "key" or "token", these make it a credential.
constexpr std::string_view credential_kinds =
    " access account api auth bearer csrf encryption id license master oauth private refresh "
    "secret security session signing subscription xsrf ";
// And so do these before "pass", which is otherwise a compiler's or a test's.
constexpr std::string_view login_kinds =
    " admin auth database db ftp ldap login mail mongo mysql pg postgres redis root smtp ssh user ";
// Before "key" or "token", these make it data.
constexpr std::string_view data_kinds =
    " blob bos cache eos file first foreign hash idempotency input inter last next object output "
    "pad partition per primary prompt public routing row s3 shard sort stop ";
// With one of these before it, a number under a credential's name measures something.
constexpr std::string_view measuring_words =
    " count duration elapsed latency max min ms n ns num per size time timing timings total us ";
// At the end of a name, these only say in what form the value is.
constexpr std::string_view form_words =
    " b64 base base64 confirmation digest hash header raw string value ";

bool is_listed(std::string_view list, std::string_view word) {
  return contains(list, ' ' + std::string(word) + ' ');
}

// Three characters of each word that matters here, of an option, of SQL's IDENTIFIED, of a URL's
// login, and of an escaped letter. A dot is any character.
constexpr std::array hints{"aut", "bea", "cod", "coo", "cre", "jwt", "key", "pas", "pwd", "ses",
                           "sid", "sig", "tok", " -.", "nti", ".@.", "%6.", "%7.", "\\u0"};

// For each byte, bit `place * hints.size() + i` says that it fits that place of hint i.
constexpr std::array<std::uint64_t, 256> hint_bits = [] {
  std::array<std::uint64_t, 256> bits{};
  for (std::size_t byte = 0; byte < bits.size(); ++byte) {
    const auto c = static_cast<char>(is_upper(static_cast<char>(byte)) ? byte | 0x20 : byte);
    for (std::size_t bit = 0; bit < 3 * hints.size(); ++bit) {
      const char wanted = hints[bit % hints.size()][bit / hints.size()];
      if (wanted == '.' || wanted == c) bits[byte] |= std::uint64_t{1} << bit;
    }
  }
  return bits;
}();

// Words may be joined, as in PGPASSWORD.
bool ends_in_listed(std::string_view list, std::string_view word) {
  for (; word.size() > 2; word.remove_prefix(1)) {
    if (is_listed(list, word)) return true;
  }
  return false;
}

Secrecy secrecy_of_words(std::vector<std::string> words) {
  while (!words.empty() && (is_digits(words.back()) || is_listed(form_words, words.back())))
    words.pop_back();
  if (words.empty()) return Secrecy::none;
  const auto has_any = [&](std::string_view list) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_listed(list, word); });
  };
  const Secrecy most = has_any(measuring_words) ? Secrecy::unless_word : Secrecy::always;
  std::string_view last = words.back();
  last = last.substr(0, last.find_last_not_of("0123456789") + 1);
  const bool is_plural = last.ends_with('s') && !last.ends_with("ss");
  if (is_plural) last.remove_suffix(1);
  if (ends_in_listed(credential_words, last)) return most;
  for (const std::string_view noun : {"key", "token"}) {
    if (!last.ends_with(noun)) continue;
    std::string_view kind = last.substr(0, last.size() - noun.size());
    if (kind.empty() && words.size() > 1) kind = words[words.size() - 2];
    if (is_listed(credential_kinds, kind) || ends_in_listed(credential_kinds, kind))
      return is_plural ? Secrecy::unless_word : most;
    if (is_plural || is_listed(data_kinds, kind)) return Secrecy::none;
    return noun == "key" ? Secrecy::if_random : Secrecy::unless_word;
  }
  if (last == "pass" && has_any(login_kinds)) return most;
  if (is_one_of(last, {"auth", "authentication"})) return Secrecy::unless_word;
  return is_one_of(last, {"pass", "sig", "signature"}) || has_any(credential_words)
             ? Secrecy::if_random
             : Secrecy::none;
}

// "12", "1,204.5", "3e-05" or "12.5 ms".
bool is_amount(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.,e+-"), text.size());
  return std::ranges::any_of(text.substr(0, 2), is_digit) &&
         is_one_of(trim(text.substr(end)), {"", "ns", "us", "µs", "ms", "s", "min", "h", "%"});
}

// "none", "api_key" or "oauth2", or what a tokenizer gives: "The", " OpenAI", "<|end|>".
bool is_like_word(std::string_view text) {
  if (text.size() >= 20) return false;
  if (text.size() < 6 || starts_with_one_of(text, " <") || (text.front() & 0x80) != 0) return true;
  if (is_digit(text.back())) text.remove_suffix(1);
  return std::all_of(text.begin() + 1, text.end(), [](char c) {
    return (is_letter(c) && !is_upper(c)) || c == '_' || c == '-' || c == ' ' || (c & 0x80) != 0;
  });
}

// Generated text keeps changing between letters and digits, and between cases.
bool is_like_random(std::string_view text) {
  if (text.size() < 16 || text.find_first_of(" :(") != std::string_view::npos) return false;
  std::size_t changes = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (!is_letter(text[i - 1])) continue;
    changes += is_digit(text[i]) ? 3U : is_upper(text[i]) && !is_upper(text[i - 1]) ? 1U : 0U;
  }
  return changes >= 9;
}

}  // namespace

bool hints_at_credential(std::string_view text) {
  constexpr std::uint64_t first_places = (std::uint64_t{1} << hints.size()) - 1;
  std::uint64_t fitting = 0;
  std::uint64_t ever = 0;
  for (const char c : text) {
    fitting = (fitting << hints.size() | first_places) & hint_bits[static_cast<unsigned char>(c)];
    ever |= fitting;
  }
  return ever >> 2 * hints.size() != 0;
}

Secrecy secrecy_of(std::string_view name) {
  constexpr std::size_t longest = 200;
  name.remove_prefix(name.size() - std::min(name.size(), longest));
  Secrecy secrecy = Secrecy::none;
  if (!hints_at_credential(name)) return secrecy;
  for (std::size_t end = 0; end != std::string_view::npos;) {
    end = name.find('.', end + 1);
    secrecy = std::max(inherited(secrecy), secrecy_of_words(words_of(name.substr(0, end))));
  }
  return secrecy;
}

Secrecy secrecy_of_key(std::string_view key, bool is_in_query) {
  if (!hints_at_credential(key)) return Secrecy::none;
  const std::string name = percent_decoded(key);
  // As fields, these are what people slice by.
  const bool is_of_login = is_listed(" code session sessionid sid ", join(words_of(name), ""));
  const Secrecy secrecy = is_of_login ? Secrecy::if_random : secrecy_of(name);
  if (!is_in_query || secrecy == Secrecy::none) return secrecy;
  return secrecy == Secrecy::if_random && name != "pass" ? Secrecy::unless_word : Secrecy::always;
}

bool is_scheme(std::string_view word) {
  return word.size() < 10 &&
         is_one_of(lowered(word), {"apikey", "basic", "bearer", "negotiate", "token"});
}

bool is_credential(Secrecy secrecy, std::string_view value) {
  if (secrecy == Secrecy::none || value.starts_with(mask) || value.starts_with('?')) return false;
  if (secrecy == Secrecy::if_random) return is_like_random(value);
  if (secrecy == Secrecy::unless_word) return !is_amount(value) && !is_like_word(value);
  if (is_digits(value)) return value.size() > 3;
  const bool is_measured =
      is_amount(value) && value.size() < 20 && value.find('-', 1) == value.npos;
  return !is_measured && !is_one_of(lowered(value), {"", "-", "*", "true", "false", "yes", "no",
                                                     "on", "off", "null", "none", "n/a"});
}

}  // namespace latdb
