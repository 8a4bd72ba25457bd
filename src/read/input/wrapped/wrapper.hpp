#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// What container runtimes and log collectors put around each line of a program's own log.
namespace latdb {

// A line of that log, or a part of one, or several, with what its wrapper says of it.
struct Message {
  enum Field : std::uint8_t { time, host, pod, container, app, stream };
  static constexpr std::array<std::string_view, 6> field_names{"log_time",  "host", "pod",
                                                               "container", "app",  "stream"};
  using FieldSet = std::bitset<field_names.size()>;

  std::string_view text;  // Without its last line break.
  std::array<std::string_view, field_names.size()> fields{};
  bool goes_on = false;     // In the next message of the same stream.
  bool is_damaged = false;  // It begins as a wrapper and is none.
  bool is_remark = false;   // If it is not wrapped: the wrapping program wrote it.
  bool is_escaped = false;  // It was, so that it may now have colour codes and any line ends.
};

// One kind of wrapper. Each reading has its own, since it keeps buffers.
class Wrapper {
 public:
  // What holds one message. A wrapper inside another always takes lines.
  enum class Unit : std::uint8_t { line, csv_row, json_object };

  virtual ~Wrapper() = default;
  // Returns false, and changes no text, if the message is not in this wrapper. What it gives lasts
  // until the next call.
  virtual bool take_off(Message& message) = 0;
};

struct WrapperKind {
  // Only the lines around it tell whether a line that fits is wrapped.
  enum class Doubt : std::uint8_t { none, may_be_table, may_be_own_date };

  std::string_view name;  // For the receipt.
  // Whether `opening` could be in this wrapper. It is a quick first test.
  bool (*may_hold)(std::string_view opening);
  std::unique_ptr<Wrapper> (*make)();
  Wrapper::Unit unit = Wrapper::Unit::line;
  Doubt doubt = Doubt::none;
};

extern const WrapperKind cri_wrapper, kubectl_wrapper, compose_wrapper, syslog_wrapper,
    cloudwatch_tail_wrapper, date_wrapper;
extern const WrapperKind docker_wrapper, journald_wrapper, cloudwatch_lines_wrapper,
    cloudwatch_document_wrapper, cloudwatch_table_wrapper;

}  // namespace latdb
