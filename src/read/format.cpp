#include "src/read/format.hpp"

#include <re2/re2.h>

#include "src/read/format_choice.hpp"
#include "src/read/mixed_programs.hpp"
#include "src/read/routes/router.hpp"
#include "src/read/wrapper_choice.hpp"

namespace latdb {

extern const Format pprof_format;

namespace {

void note_idle_options(const Format& format, const ReadOptions& typed, Reading& reading) {
  for (const std::string& option : typed.given()) {
    const bool is_idle =
        format.holds == Format::Holds::samples
            ? option == "--event" ||
                  (option == "--records" && !is_one_of(format.name, {"json", "xml"}))
        : option == "--unit"
            ? format.holds == Format::Holds::profile
            : !is_one_of(option, {"--from", "--encoding", "--tz", "--event", "--skip-bad",
                                  "--decimal-mark", "--keep-secrets"});
    if (is_idle)
      reading.note(
          fmt::format("{} has no effect on the {} format", option, reading.receipt.format));
  }
}

// Detection goes by whole lines. JSON and XML need none, and may well have a single one.
void reach_first_line_end(Input& input) {
  const std::string_view opening = trim(input.window());
  if (starts_with_one_of(opening, "{[") || opening.starts_with("<?xml") ||
      pprof_format.detect(input, {}))
    return;
  while (input.window().find('\n') == std::string_view::npos && input.extend_record(1)) {
  }
}

std::string_view why_tool_leaves_empty(std::string_view path) {
  if (path.find("_slat.") == std::string_view::npos) return {};
  return ", as fio's slat logs are with a synchronous I/O engine; ingest the _lat or _clat logs";
}

// Readers look for the end where they would for the value.
void settle_start_and_end(ReadOptions& options) {
  if (options.start.empty() != options.end.empty()) throw Error("--start and --end go together");
  if (options.end.empty()) return;
  if (!options.value.empty())
    throw Error("--start and --end take the place of --value; give one or the other");
  options.value = options.end;
}

void unwrap_input(Input& input, const ReadOptions& options, Receipt& receipt) {
  const Wrapping wrapping = choose_wrapping(input, options);
  if (wrapping.kinds.empty()) return;
  if (input.excerpt() != nullptr && wrapping.kinds.front()->unit != Wrapper::Unit::line)
    throw Error(
        "{}: this export of CloudWatch is read whole, so --append and --follow cannot take it",
        input.name());
  input.unwrap(wrapping);
  reach_first_line_end(input);
  for (const WrapperKind* const kind : wrapping.kinds) {
    if (!kind->name.empty())
      receipt.wrapper =
          std::string(kind->name) + (receipt.wrapper.empty() ? "" : " inside ") + receipt.wrapper;
  }
}

// For the lines that no reader has seen.
void account_for_unwrapping(Reading& reading) {
  const Unwrapper::Findings* const found = reading.input.unwrapping();
  if (found == nullptr) return;
  for (const Unwrapper::Loss& loss : found->losses) {
    if (!loss.is_cut_short) {
      reading.reject(loss.line,
                     fmt::format("the line is no whole record of {}", reading.receipt.wrapper));
    } else if (!reading.is_known(loss.line)) {
      reading.skip_cut_short(loss.line);
    }
  }
  if (Excerpt* const excerpt = reading.input.excerpt();
      excerpt != nullptr && !excerpt->unfinished_record)
    excerpt->unfinished_record = found->unfinished_line;
}

// Empty unless some bytes were no text.
std::string encoding_remark(const Input& input, const ReadOptions& options) {
  if (!input.has_escaped_bytes()) return {};
  return fmt::format(
      "bytes that are not {} are kept as \\xHH; --encoding names the file's encoding, such as "
      "windows-1252",
      options.encoding.empty() ? "UTF-8" : options.encoding);
}

// As UTF-8, such text would have a NUL in every name and number.
void refuse_unmarked_utf16(const Input& input) {
  if (input.nul_bytes() == 0) return;
  static const RE2 wide(R"(([^\x00]\x00){8}|(\x00[^\x00]){8})", RE2::Latin1);
  const std::string_view start = input.first_bytes().substr(0, 16);
  if (!RE2::FullMatch({start.data(), start.size()}, wide)) return;
  throw Error(
      "{}: this is not UTF-8. If it is UTF-16 without a byte-order mark, pass --encoding UTF-16{}",
      input.name(), start.starts_with('\0') ? "BE" : "LE");
}

void read_text(Input& input, const ReadOptions& options, Sink& sink, Receipt& receipt,
               Routes& routes) {
  if (input.at_end() && trim(input.window()).empty()) {
    throw EmptyFile("{}: no samples: the file is empty{}", input.name(),
                    why_tool_leaves_empty(input.name()));
  }
  reach_first_line_end(input);
  unwrap_input(input, options, receipt);
  ReadOptions settled = options;
  settle_start_and_end(settled);
  FormatChoice choice = choose_format(input, settled);
  const std::string prevailing =
      is_log_format(*choice.reader) ? format_among_programs(input, options, choice.yielded) : "";
  if (!prevailing.empty() && prevailing != choice.name) {
    settled.from = prevailing;
    choice = choose_format(input, settled);
  }
  if (input.excerpt() != nullptr && !is_log_format(*choice.reader)) {
    throw Error("{}: the {} format is read whole, so --append and --follow cannot take it",
                input.name(), choice.name);
  }
  for (const std::string& pattern : choice.options.routes.all()) routes.give(pattern);
  choice.options.routes = routes.given();
  Router router(sink, routes);
  Reading reading{input, choice.options, router, receipt};
  receipt.format = choice.name;
  for (const std::string& note : choice.notes) reading.note(note);
  note_idle_options(*choice.reader, options, reading);
  choice.reader->read(reading);
  account_for_unwrapping(reading);
  std::ranges::move(router.finish(), std::back_inserter(receipt.notes));
  if (input.nul_bytes() > 0 && choice.reader != &pprof_format) {
    const std::string offset = with_commas(static_cast<std::int64_t>(input.first_nul_offset()));
    receipt.notes.push_back(
        fmt::format("the text has {}{}. A crash or a truncation leaves such a hole, "
                    "and records may have been lost in it",
                    counted(static_cast<std::int64_t>(input.nul_bytes()), "NUL byte"),
                    input.excerpt() == nullptr ? ", from offset " + offset : ""));
  }
  if (std::string remark = encoding_remark(input, options);
      !remark.empty() && choice.reader != &pprof_format)
    receipt.notes.push_back(std::move(remark));
  reading.finish();
}

}  // namespace

void read_input(Input& input, const ReadOptions& options, Sink& sink, Receipt& receipt,
                Routes* routes) {
  Routes none;
  if (!options.encoding.empty()) input.decode_as(options.encoding);
  refuse_unmarked_utf16(input);
  try {
    read_text(input, options, sink, receipt, routes != nullptr ? *routes : none);
  } catch (Error& error) {
    if (input.nul_bytes() == 0) error.add_line(as_sentence(encoding_remark(input, options)));
    throw;
  }
}

}  // namespace latdb
