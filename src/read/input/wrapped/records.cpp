// The wrappers that hold each line as a string in a record of their own.

#include <simdjson.h>

#include <algorithm>

#include "ext/base/text.hpp"
#include "src/read/input/json_parser.hpp"
#include "src/read/input/row_reader.hpp"
#include "src/read/input/text_decoder.hpp"
#include "src/read/input/wrapped/wrapper.hpp"

namespace latdb {
namespace {

// What a key of such a record holds: a Message::Field, or one of these.
enum : int { ignored_key = -1, text_key = -2, partial_key = -3, foreign_key = -4 };

// {"log":"text\n","stream":"stdout","time":"2026-03-01T10:00:00.123456789Z"}, to which Fluentd
// adds.
int docker_key(std::string_view key) {
  return key == "log"              ? text_key
         : key == "stream"         ? +Message::stream
         : key == "time"           ? +Message::time
         : key == "pod_name"       ? +Message::pod
         : key == "container_name" ? +Message::container
         : key == "host"           ? +Message::host
                                   : ignored_key;
}

int journald_key(std::string_view key) {
  return key == "MESSAGE"                     ? text_key
         : key == "__REALTIME_TIMESTAMP"      ? +Message::time
         : key == "_HOSTNAME"                 ? +Message::host
         : key == "CONTAINER_NAME"            ? +Message::container
         : key == "SYSLOG_IDENTIFIER"         ? +Message::app
         : key == "CONTAINER_PARTIAL_MESSAGE" ? partial_key
                                              : ignored_key;
}

// A program's own records may have a message and a timestamp too, but then they have more.
int cloudwatch_key(std::string_view key) {
  if (key.starts_with('@')) key.remove_prefix(1);
  if (key == "message") return text_key;
  if (key == "timestamp") return Message::time;
  if (key == "logStreamName" || key == "logStream") return Message::stream;
  return is_one_of(key, {"ingestionTime", "eventId", "id", "log", "ptr"}) ? ignored_key
                                                                          : foreign_key;
}

void take_text_of(std::string_view text, Message& message) {
  message.text = text.substr(0, text.size() - (text.ends_with("\r\n") ? 2
                                               : text.ends_with('\n') ? 1
                                                                      : 0));
  message.is_escaped = true;
}

class JsonWrapper final : public Wrapper {
 public:
  explicit JsonWrapper(int (*meaning_of)(std::string_view)) : meaning_of_(meaning_of) {}

  bool take_off(Message& message) override {
    if (!message.text.starts_with('{')) return false;
    simdjson::dom::object object;
    const auto parse = [&](std::string_view text) {
      return parser_.parse(text.data(), text.size()).get(object) == simdjson::SUCCESS;
    };
    if (!parse(message.text) && !parse(with_standard_values(message.text))) {
      message.is_damaged = true;
      return false;
    }
    Message inner = message;
    text_.reset();
    if (!read_members(object, inner) || !text_) return false;
    // Docker cuts a long line into parts, of which only the last has the line break. Collectors
    // that copy its keys drop that from every line.
    has_seen_break_ |= text_->ends_with('\n');
    constexpr std::size_t docker_part_bytes = 16'384;
    if (meaning_of_ == docker_key)
      inner.goes_on = !text_->ends_with('\n') &&
                      (has_seen_break_ || text_->size() == docker_part_bytes || !has_additions_);
    take_text_of(*text_, message = inner);
    return true;
  }

 private:
  bool read_members(simdjson::dom::object object, Message& message) {
    bool has_time = false;
    has_additions_ = false;
    for (const auto [key, value] : object) {
      const int meaning = meaning_of_(key);
      if (meaning == foreign_key) return false;
      has_time |= meaning == Message::time || meaning == Message::stream;
      message.goes_on |= meaning == partial_key;
      has_additions_ |= meaning != text_key && meaning != Message::time &&
                        meaning != Message::stream && key != "attrs";
      if (meaning == text_key) text_ = text_of(value);
      if (meaning >= 0) message.fields.at(static_cast<std::size_t>(meaning)) = field_of(value);
      if (key == "kubernetes" && value.is_object()) {
        read_members(value.get_object().value_unsafe(), message);
        has_additions_ = true;
      }
    }
    return has_time;
  }

  // journald writes text with a control character as an array of its bytes.
  std::optional<std::string_view> text_of(simdjson::dom::element value) {
    if (value.is_string()) return value.get_string().value_unsafe();
    if (!value.is_array()) return std::nullopt;
    bytes_.clear();
    const simdjson::dom::array bytes = value.get_array().value_unsafe();
    for (const simdjson::dom::element byte : bytes) {
      if (!byte.is_int64()) return std::nullopt;
      bytes_ += static_cast<char>(byte.get_int64().value_unsafe());
    }
    return bytes_ = as_utf8(bytes_);
  }

  std::string_view field_of(simdjson::dom::element value) {
    if (value.is_string()) return value.get_string().value_unsafe();
    return value.is_number() ? number_ = simdjson::to_string(value) : std::string_view();
  }

  int (*meaning_of_)(std::string_view);
  simdjson::dom::parser parser_;
  std::optional<std::string_view> text_;
  std::string bytes_;
  std::string number_;
  bool has_seen_break_ = false;
  bool has_additions_ = false;
};

// The CSV of CloudWatch's console.
class TableWrapper final : public Wrapper {
 public:
  bool take_off(Message& message) override {
    splitter_.split(message.text);
    const std::span<const std::string_view> cells = splitter_.cells();
    if (meanings_.empty()) {
      std::ranges::transform(cells, std::back_inserter(meanings_), cloudwatch_key);
      message.is_remark = true;
      return false;
    }
    if ((message.is_damaged = cells.size() != meanings_.size() || splitter_.quote_is_open()))
      return false;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (meanings_[i] == text_key) take_text_of(cells[i], message);
      if (meanings_[i] >= 0) message.fields.at(static_cast<std::size_t>(meanings_[i])) = cells[i];
    }
    return true;
  }

 private:
  RowSplitter splitter_{',', /*trims_quoted=*/false};
  std::vector<int> meanings_;
};

template <int (*meaning_of)(std::string_view)>
std::unique_ptr<Wrapper> make_json_wrapper() {
  return std::make_unique<JsonWrapper>(meaning_of);
}

bool has_json_key(std::string_view opening, std::string_view key) {
  return contains(opening.substr(0, Input::marked_bytes), key);
}

bool is_cloudwatch_header(std::string_view opening) {
  RowSplitter header(',');
  header.split(opening.substr(0, std::min<std::size_t>(opening.find('\n'), 200)));
  const auto count = [&](int meaning) {
    return std::ranges::count(header.cells(), meaning, cloudwatch_key);
  };
  return count(text_key) == 1 && count(Message::time) == 1 && count(foreign_key) == 0;
}

bool is_cloudwatch_document(std::string_view opening) {
  const std::string_view start = trim(opening.substr(0, 1024));
  return (start.starts_with('{') &&
          (contains(start, "\"events\"") || contains(start, "\"logEvents\""))) ||
         (start.starts_with('[') && contains(start, "\"@message\""));
}

}  // namespace

const WrapperKind docker_wrapper{"Docker",
                                 [](std::string_view text) {
                                   return has_json_key(text, "\"log\"") &&
                                          has_json_key(text, "\"stream\"");
                                 },
                                 make_json_wrapper<docker_key>};
const WrapperKind journald_wrapper{
    "journald",
    [](std::string_view text) { return has_json_key(text, "\"__REALTIME_TIMESTAMP\""); },
    make_json_wrapper<journald_key>};
const WrapperKind cloudwatch_lines_wrapper{"CloudWatch",
                                           [](std::string_view text) {
                                             return has_json_key(text, "message\"") &&
                                                    has_json_key(text, "timestamp\"");
                                           },
                                           make_json_wrapper<cloudwatch_key>};
const WrapperKind cloudwatch_document_wrapper{"CloudWatch", is_cloudwatch_document,
                                              make_json_wrapper<cloudwatch_key>,
                                              Wrapper::Unit::json_object};
const WrapperKind cloudwatch_table_wrapper{
    "CloudWatch", is_cloudwatch_header,
    []() -> std::unique_ptr<Wrapper> { return std::make_unique<TableWrapper>(); },
    Wrapper::Unit::csv_row};

}  // namespace latdb
