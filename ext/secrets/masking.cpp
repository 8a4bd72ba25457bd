#include "ext/secrets/masking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "ext/base/text.hpp"
#include "ext/secrets/escapes.hpp"
#include "ext/secrets/statement.hpp"

namespace latdb {
namespace {

enum class Reach : std::uint8_t { credentials, and_queries, and_literals };

constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_in_key(char c) {
  return is_alphanumeric(c) || c == '_' || c == '-' || c == '.' || c == '%' || c == '[' || c == ']';
}

// Whether a text starts with KEY=VALUE, and not with the end of base 64.
bool starts_with_pair(std::string_view text) {
  text = text.substr(0, 40);
  const auto* const sign = std::ranges::find_if_not(text, is_in_key);
  return sign != text.begin() && text.end() - sign > 1 && *sign == '=' &&
         !starts_with_one_of({sign + 1, 1}, "= \"'");
}

// The text in the quotes that `text` starts with, which may lack their end.
std::string_view quoted_part(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front()) end += text[end] == '\\' ? 2U : 1U;
  return text.substr(1, end - 1);
}

// A statement does not say which of its literals goes with a password, so all of them must go.
bool mentions_credential(std::string_view statement) {
  while (!statement.empty()) {
    const std::string_view word(statement.begin(), std::ranges::find_if_not(statement, is_in_key));
    if (secrecy_of(word) >= Secrecy::unless_word || is_one_of(word, {"IDENTIFIED", "identified"}))
      return true;
    statement.remove_prefix(std::min(word.size() + 1, statement.size()));
  }
  return false;
}

// Whether `text` is more than a word, a number or a path: it has < = @ [ \ or a character up to the
// apostrophe, as a space, a quote and % are. This sees nearly every cell of every file.
inline bool has_syntax(std::string_view text) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  using Words = std::array<std::uint64_t, 2>;
  const auto has_sign = [](Words words) {
    const auto bytes = std::bit_cast<Bytes>(words);
    words = std::bit_cast<Words>((bytes <= '\'') | ((bytes | 1) == '=') | (bytes == '@') |
                                 (bytes - '[' < 2));
    return (words[0] | words[1]) != 0;
  };
  const auto load = [&]<typename Word>(Word word, std::size_t at) {
    std::memcpy(&word, text.data() + at, sizeof word);
    return std::uint64_t{word};
  };
  const std::size_t size = text.size();
  if (size < 4) return false;
  if (size < 8) {
    const std::uint64_t word = load(0U, 0) | load(0U, size - 4) << 32;
    return has_sign({word, word});
  }
  for (std::size_t at = 0; at < size; at += 16) {
    if (has_sign({load(0ULL, std::min(at, size - 8)), load(0ULL, std::min(at + 8, size - 8))}))
      return true;
  }
  return false;
}

// Copies one text, less its secrets.
class Masker {
 public:
  // `depth` counts the strings of JSON that the text lies in.
  Masker(std::string_view text, Reach reach, int depth = 0)
      : text_(text), reach_(reach), depth_(depth) {}

  std::string as_value(Secrecy secrecy) && {
    constexpr int deepest = 8;
    if (depth_ > deepest) return std::string(mask);
    const std::size_t quote = text_.find('"');
    if (starts_with_one_of(text_, "[{") &&
        (secrecy != Secrecy::none ||
         (quote != std::string_view::npos && text_[quote - 1] != '\\'))) {
      scan_json(secrecy);
      return std::move(*this).finish();
    }
    if (is_credential(secrecy, text_)) return std::string(mask);
    if (reach_ != Reach::and_queries) take_statement();
    const Reach reach = reach_;
    const int depth = depth_;
    std::string masked = std::move(*this).finish();
    if (!has_escaped_quote(masked)) return masked;
    // It loses its escapes only if they hide a credential.
    const std::string plain = with_plain_signs(masked);
    if (Masker(plain, Reach::credentials, depth + 1).as_value(Secrecy::none) == plain)
      return masked;
    return Masker(plain, reach, depth + 1).as_value(Secrecy::none);
  }

 private:
  // An array or object that is open.
  struct Container {
    Secrecy own;                     // That of the field which holds it.
    Secrecy next;                    // That of the value to come.
    Secrecy named = Secrecy::none;   // That of the field which its member "name" names.
    std::string key{};               // In lower case.
    std::string_view early_value{};  // Its member "value", which may come before "name".
  };

  std::string_view rest() const { return text_.substr(at_); }

  // `part` is of the text, and does not start before what has been copied.
  void replace(std::string_view part, std::string_view with = mask) {
    const auto start = static_cast<std::size_t>(part.data() - text_.data());
    out_.append(text_.substr(copied_, start - copied_)).append(with);
    at_ = std::max(at_, copied_ = start + part.size());
  }

  std::string finish() && {
    scan();
    return out_.append(text_.substr(copied_));
  }

  void take_statement() {
    const std::string_view statement = find_statement(text_);
    if (statement.empty() || (reach_ == Reach::credentials && !mentions_credential(statement)))
      return;
    const std::string_view whole = std::exchange(text_, {text_.data(), statement.data()});
    scan();
    text_ = whole;
    // It may have been prose after all, with a URL in it.
    const std::string bare = without_literals(statement, likely_dialect(statement));
    replace(statement, Masker(bare, reach_, depth_ + 1).finish());
  }

  void scan() {
    if (!has_syntax(rest())) return;
    while (at_ < text_.size()) {
      const std::size_t start = at_;
      const char c = text_[at_];
      if (is_alphanumeric(c) && c != 'B' && c != 'b') {
        ++at_;
        continue;
      }
      const bool starts_word = at_ == 0 || starts_with_one_of(text_.substr(at_ - 1), " \t\n\"'=");
      if (is_space(c)) is_in_url_ = is_in_query_ = false;
      if (c == '/' && starts_word) is_in_url_ = true;
      if ((c == '?' || c == '&' || (c == '#' && is_in_url_)) &&
          !starts_with_one_of(rest().substr(1), ",);"))
        is_in_query_ = true;

      if (c == ':' && rest().starts_with("://")) {
        take_login();
      } else if (rest().starts_with(":thin:")) {
        take_oracle_login();
      } else if (c == '=' || c == ':' || (c == ',' && text_.substr(0, at_).ends_with('\'')) ||
                 (c == '%' && is_one_of(rest().substr(0, 3), {"%3D", "%3d"}))) {
        take_pair();
      } else if (c == '{' || c == '[') {
        const std::string_view opening = rest().substr(0, 16);
        if (opening.find_first_not_of("{[ \n") == std::min(opening.find('"'), opening.size()))
          scan_json(Secrecy::none);
      } else if (c == '<') {
        take_element();
      } else if (c == '@' && (rest().starts_with("@tcp(") || rest().starts_with("@unix("))) {
        take_go_login();
      } else if (starts_word && c == '-') {
        take_option();
      } else if (starts_word && (c == 'B' || c == 'b') && rest().substr(1).starts_with("earer ")) {
        take_value(at_ + 7, Secrecy::unless_word);
      }
      at_ = std::max(at_, start + 1);
    }
  }

  // ://USER:PASSWORD@ or ://TOKEN@.
  void take_login() {
    is_in_url_ = true;
    std::string_view login = rest().substr(3);
    // A password may have a slash, though a port may not.
    const std::string_view host = login.substr(0, login.find_first_of("/?# \""));
    const std::size_t port = host.rfind(':');
    const bool is_whole = port == std::string_view::npos || contains(host, "@") ||
                          host.starts_with('[') || is_digits(host.substr(port + 1));
    constexpr std::size_t longest = 200;
    login = is_whole ? host : login.substr(0, login.substr(0, longest).find_first_of("@ \"") + 1);
    if (login.find('@') == std::string_view::npos) return;
    login = login.substr(0, login.rfind('@'));
    if (contains(login, ":")) {
      take_password_of(login);
    } else if (is_credential(Secrecy::unless_word, login)) {
      replace(login);
    }
  }

  // USER:PASSWORD@tcp(HOST), at its @.
  void take_go_login() {
    std::string_view login = text_.substr(copied_, at_ - copied_);
    login.remove_prefix(login.find_last_of(" \"'(") + 1);
    take_password_of(login);
  }

  // jdbc:oracle:thin:USER/PASSWORD@, at its second colon.
  void take_oracle_login() {
    std::string_view login = rest().substr(0, 200);
    login = login.substr(0, login.find('@') + 1);
    if (const std::size_t slash = login.find('/'); slash != std::string_view::npos)
      replace(login.substr(slash + 1, login.size() - slash - 2));
  }

  // <NAME …>VALUE</NAME>, at its start.
  void take_element() {
    constexpr std::size_t longest = 8192;
    const std::string_view text = rest().substr(1, longest);
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, [](char c) {
                                  return is_in_key(c) || c == ':';
                                }));
    const Secrecy secrecy = secrecy_of(name);
    if (secrecy == Secrecy::none) return;
    const std::size_t start = text.find('>') + 1;
    const std::size_t end = text.find("</" + std::string(name), start);
    if (end != std::string_view::npos && start > 0 &&
        is_credential(secrecy, text.substr(start, end - start)))
      replace(text.substr(start, end - start));
  }

  // KEY=VALUE, KEY: VALUE, KEY = 'VALUE' or Python's ('KEY', 'VALUE'), at its sign.
  void take_pair() {
    const char sign = text_[at_];
    std::string_view key = text_.substr(0, at_);
    key.remove_prefix(key.size() - std::min<std::size_t>(key.size(), 64));
    const bool is_spaced = key.ends_with(' ');
    // As in <add key="Password" value="x"/>.
    if (key.ends_with("\" value")) key.remove_suffix(5);
    key = key.substr(0, key.find_last_not_of(" !\"'") + 1);
    key = {std::find_if_not(key.rbegin(), key.rend(), is_in_key).base(), key.end()};
    std::size_t start = at_ + (sign == '%' ? 3 : 1);
    if (is_in_query_ && sign == '=' && reach_ != Reach::credentials) {
      if (const std::string_view value = value_at(start); !value.empty()) replace(value);
      return;
    }
    Secrecy secrecy = secrecy_of_key(key, is_in_query_ || sign == '%');
    if (sign == ',') secrecy = inherited(secrecy);  // It may be a list of words.
    if (secrecy == Secrecy::none) return;
    const bool is_arrow = rest().starts_with("=>");
    if (is_arrow || rest().starts_with("==")) ++start;
    const bool has_gap =
        (sign != '=' || is_spaced) && starts_with_one_of(text_.substr(start), " \t");
    if (has_gap) ++start;
    for (const std::string_view wrapper : {"b'", "Some(\""}) {
      if (text_.substr(start).starts_with(wrapper)) start += wrapper.size() - 1;
    }
    if (!starts_with_one_of(text_.substr(start), "\"'[")) {
      // "a.token = b.token" compares, and "BM_Hash/key:16" and "Secret::get" are names.
      const bool is_header = secrecy == Secrecy::always && !rest().starts_with("::") &&
                             (is_upper(key.front()) || contains(key, "-"));
      if ((is_spaced && !is_arrow) || sign == ',' || (sign == ':' && !has_gap && !is_header))
        return;
    }
    take_value(start, secrecy, contains(lowered(key), "cookie"));
  }

  // Whether the option here follows that program's name in one command.
  bool is_option_of(std::string_view program) const {
    std::string_view command = text_.substr(0, at_);
    command.remove_prefix(command.size() - std::min<std::size_t>(command.size(), 200));
    return contains(command.substr(command.find_last_of(";&|") + 1), program);
  }

  // --NAME VALUE, -u USER:PASSWORD, or a letter that takes a password in some program.
  void take_option() {
    const std::string_view option(rest().begin(), std::ranges::find_if_not(rest(), is_in_key));
    if (option.starts_with("-p") && option.size() > 2 && is_option_of("mysql"))
      return take_value(at_ + 2, Secrecy::always);
    if (option.starts_with("-u") && option.size() > 2 && is_option_of("curl"))
      return take_password_of(value_at(at_ + 2));
    const std::size_t start = at_ + option.size() + 1;
    if (start >= text_.size() || text_[start - 1] != ' ' || text_[start] == '-') return;
    if (is_one_of(option, {"-u", "--user"}) || (option.ends_with('u') && is_option_of("curl")))
      return take_password_of(value_at(start));
    if ((option == "-a" && is_option_of("redis-")) ||
        (option == "-p" &&
         (is_option_of("docker login") || text_.substr(0, at_).ends_with("sshpass "))))
      return take_value(start, Secrecy::always);
    if (!option.starts_with("--no-")) take_value(start, secrecy_of(option), option == "--cookie");
  }

  // USER:PASSWORD, where the user may be a token. Two numbers are a user and a group.
  void take_password_of(std::string_view login) {
    const std::size_t colon = login.find(':');
    if (colon == std::string_view::npos ||
        (is_digits(login.substr(0, colon)) && is_digits(login.substr(colon + 1))))
      return;
    replace(is_credential(Secrecy::if_random, login.substr(0, colon)) ? login
                                                                      : login.substr(colon + 1));
  }

  void take_value(std::size_t start, Secrecy secrecy, bool is_cookie = false) {
    if (secrecy == Secrecy::none) return;
    if (starts_with_one_of(text_.substr(start), "[{")) {
      at_ = start;
      return scan_json(secrecy);
    }
    const std::string_view value = value_at(start, is_cookie);
    if (is_credential(secrecy, value)) return replace(value);
    // Its end is not to be searched for again from each sign in it.
    if (value.size() > 1000) replace(value);
  }

  // Without its quotes. Cookies go on past their semicolons, and a scheme with its parameter.
  std::string_view value_at(std::size_t start, bool is_cookie = false) const {
    const std::string_view text = text_.substr(start);
    const bool is_quoted = starts_with_one_of(text, "\"'") && text.size() > 1 && text[1] != ' ';
    if (is_quoted) return quoted_part(text);
    std::size_t end = 0;
    for (; end < text.size(); ++end) {
      const char c = text[end];
      const std::string_view after = text.substr(end + 1);
      if (c == ' ' && end > 0 && !is_in_query_ &&
          ((is_cookie && text[end - 1] == ';') || is_scheme(text.substr(0, end))))
        continue;
      const bool ends_word = after.empty() || !is_alphanumeric(after.front());
      if (is_space(c) || c == '"' || (c == '\'' && ends_word)) break;
      if (is_in_query_ ? c == '&' || c == '#'
                       : !is_cookie && starts_with_one_of({&c, 1}, "/,;&)]") &&
                             (after.empty() || after.front() == ' ' || starts_with_pair(after)))
        break;
    }
    return text.substr(0, end);
  }

  // Goes to the end of the array or object here, or of the text. It takes anything for JSON.
  void scan_json(Secrecy secrecy) {
    std::vector<Container> open;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '[' || c == '{') {
        const Secrecy own = open.empty() ? secrecy : open.back().next;
        open.push_back({own, own});
      } else if (c == ']' || c == '}') {
        open.pop_back();
      } else if (rest().starts_with("=>")) {  // Ruby's colon.
        ++at_;
      } else if (c != ',' && c != ':' && !is_space(c)) {
        take_scalar(open.back());
        continue;
      }
      ++at_;
      if (open.empty()) return;
    }
  }

  std::size_t bare_token_size() const {
    const std::size_t end = rest().find_first_of("\"[]{},:> \t\r\n", 1);
    return end != std::string_view::npos && rest().substr(end - 1).starts_with("=>") ? end - 1
                                                                                     : end;
  }

  void take_scalar(Container& in) {
    const bool is_string = rest().front() == '"';
    const std::string_view token =
        rest().substr(0, is_string ? quoted_part(rest()).size() + 2 : bare_token_size());
    const std::string text = is_string ? without_escapes(quoted_part(token)) : std::string(token);
    at_ += token.size();
    const std::string_view after = trim(rest().substr(0, 8));
    Secrecy secrecy = Secrecy::none;
    if (after.starts_with(':') || after.starts_with("=>")) {
      in.key = lowered(text);
      in.next = in.key.ends_with("value") || in.key == "values"
                    ? std::max({in.own, in.named, secrecy_of(text)})
                    : std::max(inherited(in.own), secrecy_of(text));
    } else if (secrecy = in.next; in.key.empty()) {
      // As in ["Cookie", "a=1"] and ["--password", "x"], but also in a list of words.
      const bool is_name = std::ranges::all_of(text, is_in_key) && text.size() < 40;
      const Secrecy named = is_name ? secrecy_of(text) : Secrecy::none;
      in.next = std::max(in.own, text.starts_with('-') ? named : inherited(named));
    } else if (in.key == "name" || in.key == "key") {
      in.named = secrecy_of(text);
      if (!in.early_value.empty() && in.early_value.data() >= text_.data() + copied_)
        mask_scalar(in.early_value, without_escapes(quoted_part(in.early_value)), in.named);
    } else if (in.key == "value" && is_string) {
      in.early_value = token;
    }
    mask_scalar(token, text, secrecy);
  }

  void mask_scalar(std::string_view token, const std::string& text, Secrecy secrecy) {
    const std::string masked = Masker(text, reach_, depth_ + 1).as_value(secrecy);
    if (masked == text) return;
    std::string json;
    append_json_string(json, masked);
    replace(token, json);
  }

  std::string_view text_;
  Reach reach_;
  int depth_;
  std::size_t at_ = 0;      // What comes before has been looked at.
  std::size_t copied_ = 0;  // What comes before is in `out_`.
  bool is_in_url_ = false;
  bool is_in_query_ = false;
  std::string out_;
};

}  // namespace

bool may_hold_credential(std::string_view text) {
  return has_syntax(text) && hints_at_credential(text);
}

std::string without_credentials(std::string_view text, Secrecy secrecy) {
  return Masker(text, Reach::credentials).as_value(secrecy);
}

std::string masked_value(std::string_view text, std::string_view field) {
  const std::vector<std::string> words = words_of(field);
  const bool is_query = !words.empty() && starts_with_pair(text) &&
                        (std::ranges::count(words, "query") > 0 ||
                         is_one_of(words.back(), {"args", "querystring", "qs"}));
  if (is_query) return masked_value('?' + std::string(text)).substr(1);
  return Masker(text, Reach::and_literals).as_value(secrecy_of(field));
}

std::string masked_sentence(std::string_view text) {
  return Masker(text, Reach::and_queries).as_value(Secrecy::none);
}

std::string Lookalikes::numbered(std::string_view original, std::string masked) {
  if (masked == original && masked.find_first_of("*?") == std::string::npos) return masked;
  std::map<std::string, std::size_t>& alike = numbers_[masked];
  const std::size_t number =
      alike.try_emplace(std::string(original), alike.size() + 1).first->second;
  return number == 1 ? masked : fmt::format("{} ({})", masked, number);
}

}  // namespace latdb
