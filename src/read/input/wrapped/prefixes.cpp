// The wrappers that are text before each line. They are met on every line of a large log, so they
// are taken apart by hand and not by patterns.

#include <algorithm>
#include <utility>

#include "ext/base/text.hpp"
#include "src/read/input/wrapped/wrapper.hpp"

namespace latdb {
namespace {

bool take_text(std::string_view& rest, std::string_view wanted) {
  if (!rest.starts_with(wanted)) return false;
  rest.remove_prefix(wanted.size());
  return true;
}

// Removes the text up to `end`, and that too.
std::string_view take_until(std::string_view& rest, char end) {
  const std::string_view word = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  return word;
}

// Whether `text` starts as `shape` does, in which 9 stands for a digit and _ for anything.
bool has_shape(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::equal(shape.begin(), shape.end(), text.begin(), [](char wanted, char c) {
           return wanted == '9' ? is_digit(c) : wanted == '_' || wanted == c;
         });
}

constexpr std::string_view iso_seconds = "9999-99-99T99:99:99";

bool is_machine_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
  });
}

// 2026-03-01T10:00:00.123456789Z stdout F text
bool take_off_cri(Message& message, std::string&) {
  std::string_view rest = message.text;
  if (!has_shape(rest, iso_seconds)) return false;
  const std::string_view time = take_until(rest, ' ');
  const std::string_view stream = take_until(rest, ' ');
  const std::string_view tag = take_until(rest, ' ');
  if ((stream != "stdout" && stream != "stderr") || (tag != "F" && tag != "P")) return false;
  message.fields[Message::time] = time;
  message.fields[Message::stream] = stream;
  message.goes_on = tag == "P";
  message.text = rest;
  return true;
}

// [pod/web-7d4b9/nginx] text
bool take_off_kubectl(Message& message, std::string&) {
  std::string_view rest = message.text;
  if (!take_text(rest, "[pod/")) return false;
  const std::string_view pod = take_until(rest, '/');
  const std::string_view container = take_until(rest, ']');
  if (!is_machine_name(pod) || !is_machine_name(container)) return false;
  take_text(rest, " ");
  message.fields[Message::pod] = pod;
  message.fields[Message::container] = container;
  message.text = rest;
  return true;
}

// web-1  | text
bool take_off_compose(Message& message, std::string&) {
  std::string_view rest = message.text;
  const std::string_view container = take_until(rest, ' ');
  message.is_remark =
      message.text.starts_with("Attaching to ") || rest.starts_with("exited with code ");
  while (take_text(rest, " ")) {
  }
  if (!is_machine_name(container) || !is_letter(container.front()) ||
      !(take_text(rest, "| ") || rest == "|"))
    return false;
  message.fields[Message::container] = container;
  message.text = rest == "|" ? "" : rest;
  return true;
}

// 2026-03-01T10:00:00.123000+00:00 stream text, from aws logs tail
bool take_off_cloudwatch_tail(Message& message, std::string&) {
  std::string_view rest = message.text;
  const std::string_view time = take_until(rest, ' ');
  const std::string_view fraction = time.substr(std::min(iso_seconds.size(), time.size()));
  if (!has_shape(time, iso_seconds) ||
      (!has_shape(fraction, ".999000+00:00") && fraction != "+00:00"))
    return false;
  message.fields[Message::time] = time;
  message.fields[Message::stream] = take_until(rest, ' ');
  message.text = rest;
  return true;
}

// A date in nanoseconds from --timestamps, or in milliseconds from CloudWatch's export to S3.
bool take_off_date(Message& message, std::string&) {
  std::string_view rest = message.text;
  const std::string_view time = take_until(rest, ' ');
  const std::string_view fraction = time.substr(std::min(iso_seconds.size(), time.size()));
  if (!has_shape(time, iso_seconds) || !(has_shape(fraction, ".999999999") ||
                                         (has_shape(fraction, ".999Z") && fraction.size() == 5)))
    return false;
  message.fields[Message::time] = time;
  message.text = rest;
  return true;
}

// A program's own line may also be a date, a word and another with a colon, as in "INFO db:" and
// Lambda's "REPORT RequestId:".
bool is_no_host(std::string_view word) {
  return !is_machine_name(word) ||
         is_one_of(lowered(word), {"trace", "debug", "info", "notice", "warn", "warning", "error",
                                   "fatal", "start", "end", "report"});
}

// RFC 5424: host app pid id [structured data] text
bool take_syslog_header(std::string_view& rest, Message& message) {
  message.fields[Message::time] = take_until(rest, ' ');
  message.fields[Message::host] = take_until(rest, ' ');
  message.fields[Message::app] = take_until(rest, ' ');
  take_until(rest, ' ');
  take_until(rest, ' ');
  while (rest.starts_with('[')) {
    std::size_t end = 0;
    while (end < rest.size() && rest[end] != ']') end += rest[end] == '\\' ? 2 : 1;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  take_text(rest, "-");
  std::ranges::replace(message.fields, std::string_view("-"), std::string_view());
  return has_shape(message.fields[Message::time], iso_seconds);
}

// RFC 3164, and the files of rsyslog and journalctl: date host app[pid]: text
bool take_syslog_tag(std::string_view& rest, Message& message) {
  const bool is_iso = has_shape(rest, iso_seconds);
  if (!is_iso && !(has_shape(rest, "___ _9 99:99:99") && is_upper(rest.front()))) return false;
  const std::string_view time = rest.substr(0, rest.find(' ', 8));
  rest.remove_prefix(std::min(time.size() + 1, rest.size()));
  // A sender leaves out its host.
  const bool has_host = is_iso || !rest.substr(0, rest.find(' ')).ends_with(':');
  const std::string_view host = has_host ? take_until(rest, ' ') : "";
  std::string_view tag = rest.substr(0, rest.find(' '));
  rest.remove_prefix(tag.size());
  if (!tag.ends_with(':') ||
      (is_iso && (is_no_host(host) || (time.ends_with('Z') && !tag.ends_with("]:")))))
    return false;
  tag.remove_suffix(1);
  message.fields[Message::time] = time;
  message.fields[Message::host] = host;
  message.fields[Message::app] = tag.substr(0, tag.find('['));
  return true;
}

bool take_off_syslog(Message& message, std::string& buffer) {
  std::string_view rest = message.text;
  message.is_remark =
      is_one_of(rest.substr(0, 8), {"-- Boot ", "-- Logs ", "-- Journ"});  // From journalctl.
  const bool has_priority = has_shape(rest, "<9");
  if (has_priority) take_until(rest, '>');
  Message inner = message;
  if (!(has_priority && take_text(rest, "1 ") ? take_syslog_header(rest, inner)
                                              : take_syslog_tag(rest, inner)))
    return false;
  take_text(rest, " ");
  // PostgreSQL numbers its messages and their lines, as [12-1]. In its own files a tab marks the
  // later ones.
  bool needs_tab = false;
  if (inner.fields[Message::app].starts_with("postgres") && has_shape(rest, "[9")) {
    const std::string_view numbers = rest.substr(0, rest.find(' '));
    if (numbers.ends_with(']') && numbers.find('-') != std::string_view::npos) {
      take_until(rest, ' ');
      needs_tab = !numbers.ends_with("-1]") && !rest.starts_with("#011") &&
                  !rest.starts_with('\t') && !contains(rest, ":  ");
    }
  }
  message = inner;
  message.text = rest;
  if (!needs_tab && rest.find("#0") == std::string_view::npos) return true;
  // rsyslog writes a tab, a line break and the start of a colour code in octal.
  for (buffer = needs_tab ? "\t" : ""; !rest.empty();) {
    buffer += take_text(rest, "#011")   ? '\t'
              : take_text(rest, "#012") ? '\n'
              : rest.starts_with("#033[") && take_text(rest, "#033")
                  ? '\x1b'
                  : std::exchange(rest, rest.substr(1)).front();
  }
  message.text = buffer;
  message.is_escaped |= contains(buffer, "\x1b");
  return true;
}

template <bool (*take_off_prefix)(Message&, std::string& buffer)>
std::unique_ptr<Wrapper> make_prefix() {
  class Prefix final : public Wrapper {
    bool take_off(Message& message) override { return take_off_prefix(message, buffer_); }
    std::string buffer_;
  };
  return std::make_unique<Prefix>();
}

bool may_be_any(std::string_view) { return true; }

using Doubt = WrapperKind::Doubt;
constexpr auto line_unit = Wrapper::Unit::line;

}  // namespace

const WrapperKind cri_wrapper{"CRI", may_be_any, make_prefix<take_off_cri>};
const WrapperKind kubectl_wrapper{"kubectl", may_be_any, make_prefix<take_off_kubectl>};
const WrapperKind compose_wrapper{"Compose", may_be_any, make_prefix<take_off_compose>, line_unit,
                                  Doubt::may_be_table};
const WrapperKind syslog_wrapper{"syslog", may_be_any, make_prefix<take_off_syslog>};
const WrapperKind cloudwatch_tail_wrapper{
    "CloudWatch",
    [](std::string_view opening) { return contains(opening.substr(0, 4096), "000+00:00 "); },
    make_prefix<take_off_cloudwatch_tail>};
const WrapperKind date_wrapper{"", may_be_any, make_prefix<take_off_date>, line_unit,
                               Doubt::may_be_own_date};

}  // namespace latdb
