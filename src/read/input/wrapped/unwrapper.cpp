#include "src/read/input/wrapped/unwrapper.hpp"

#include <algorithm>

#include "src/read/input/json_cursor.hpp"
#include "src/read/input/row_reader.hpp"
#include "src/read/input/text_decoder.hpp"

namespace latdb {
namespace {

constexpr std::size_t not_whole = std::string_view::npos;

// Passes over `text` up to the next object that has none inside, and returns its length.
std::size_t find_flat_object(std::string_view& text) {
  bool is_open = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      const std::size_t length = json_value_length(text.substr(at));
      if (length == not_whole) break;
      at += length - 1;
    } else if (text[at] == '{') {
      text.remove_prefix(std::exchange(at, 0));
      is_open = true;
    } else if (text[at] == '}' && is_open) {
      return at + 1;
    }
  }
  return not_whole;
}

}  // namespace

Unwrapper::Unwrapper(const Wrapping& wrapping, std::string file, const Excerpt* excerpt)
    : unit_(wrapping.kinds.front()->unit), fields_(wrapping.fields), file_(std::move(file)) {
  for (const WrapperKind* const kind : wrapping.kinds) wrappers_.push_back(kind->make());
  if (excerpt == nullptr) return;
  opening_lines_ = excerpt->opening_lines;
  may_grow_ = !excerpt->is_last;
}

std::optional<std::string_view> Unwrapper::take_unit(std::string_view& text, bool is_last) {
  std::size_t length = not_whole;
  if (unit_ == Wrapper::Unit::json_object) {
    const char* const start = text.data();
    length = find_flat_object(text);
    line_ += std::count(start, text.data(), '\n');
    if (length == not_whole && !text.starts_with('{')) return std::nullopt;
  } else if (unit_ == Wrapper::Unit::csv_row) {
    length = RowSplitter(',').split(text);
  } else if (const std::size_t end = text.find('\n'); end != not_whole) {
    length = end + 1;
  }
  if (length == not_whole && (!is_last || text.empty())) return std::nullopt;
  const std::string_view unit = text.substr(0, length);
  text.remove_prefix(unit.size());
  return unit;
}

std::shared_ptr<const Envelopes> Unwrapper::add(std::string_view text, bool is_last,
                                                std::string& out) {
  out_ = &out;
  envelopes_ = std::make_shared<Envelopes>();
  envelopes_->first_line = next_line_;
  if (!rest_.empty()) text = rest_ += text;
  while (const std::optional<std::string_view> unit = take_unit(text, is_last)) {
    const std::int64_t line = line_;
    line_ += unit_ == Wrapper::Unit::line ? 1 : std::ranges::count(*unit, '\n');
    // The lines of an opening were read before, and what follows them is not their rest.
    if (line == opening_lines_ + 1) release(/*gives_up=*/true);
    take_message(*unit, line);
  }
  rest_ = std::string(text);
  if (rest_.size() > limits::record_bytes) {
    throw Error("{}:{}: a line or record is longer than the limit of {} MiB", file_, line_,
                limits::record_bytes / limits::mebibyte);
  }
  if (is_last && may_grow_ && !held_.empty() && held_.front().line > opening_lines_) {
    findings_.unfinished_line = held_.front().line;
  } else if (is_last) {
    release(/*gives_up=*/true);
  }
  envelopes_->texts.append(8, '\0');
  return std::move(envelopes_);
}

void Unwrapper::take_message(std::string_view unit, std::int64_t line) {
  const bool is_unterminated = !unit.ends_with('\n') && unit_ != Wrapper::Unit::json_object;
  Message message{unit.substr(0, unit.size() - (unit.ends_with('\n') ? 1 : 0))};
  std::size_t next = 0;
  // Only once a line is whole can the wrappers inside it be taken off.
  while (next < wrappers_.size() && wrappers_[next]->take_off(message)) {
    ++next;
    if (message.goes_on || (!held_.empty() && next == held_.front().next_wrapper)) break;
  }
  if (next == 0 &&
      (message.is_remark || (unit_ == Wrapper::Unit::json_object && !message.is_damaged)))
    return;
  if (message.goes_on || !held_.empty()) return hold(message, line, next);
  finish_message(message, line, next, is_unterminated && message.is_damaged);
  // The reader judges whether such a line is cut short, unless its wrapper shows that it is whole.
  if (is_unterminated && !message.is_escaped && !message.is_damaged) out_->pop_back();
}

void Unwrapper::hold(const Message& message, std::int64_t line, std::size_t next_wrapper) {
  const auto is_begun = [&](const Held& held) {
    return held.is_open && held.next_wrapper == next_wrapper &&
           std::equal(held.fields.begin() + 1, held.fields.end(), message.fields.begin() + 1);
  };
  auto held = std::ranges::find_if(held_, is_begun);
  if (held == held_.end()) {
    held = held_.insert(held, {{}, {}, line, next_wrapper, false, message.is_damaged});
    std::ranges::copy(message.fields, held->fields.begin());
  }
  held->text += message.text;
  held->is_open = message.goes_on;
  held_bytes_ += message.text.size();
  // The writer of a part may have died.
  constexpr std::size_t most_held = 1000;
  release(/*gives_up=*/held_.size() > most_held || held_bytes_ > 2 * limits::record_bytes);
}

void Unwrapper::release(bool gives_up) {
  for (; !held_.empty() && (gives_up || !held_.front().is_open); held_.pop_front()) {
    const Held& held = held_.front();
    Message message{
        .text = held.text, .is_damaged = held.is_damaged || held.is_open, .is_escaped = true};
    std::ranges::copy(held.fields, message.fields.begin());
    finish_message(message, held.line, held.next_wrapper, held.is_open);
    held_bytes_ -= held.text.size();
  }
}

void Unwrapper::finish_message(Message message, std::int64_t line, std::size_t next_wrapper,
                               bool is_cut_short) {
  const bool is_blank = message.text.empty();
  while (next_wrapper > 0 && next_wrapper < wrappers_.size() && !message.is_damaged &&
         wrappers_[next_wrapper]->take_off(message))
    ++next_wrapper;
  const bool is_wrapped = next_wrapper == wrappers_.size();
  if (is_wrapped || !is_blank) {
    if (findings_.messages++ == 0) findings_.is_first_wrapped = is_wrapped;
    findings_.wrapped += is_wrapped ? 1 : 0;
  }
  if (message.is_damaged) {
    findings_.losses.push_back({next_line_, is_cut_short});
    message.text = {};
  }
  write(message, line);
}

void Unwrapper::write(const Message& message, std::int64_t line) {
  std::string& out = *out_;
  Envelopes& envelopes = *envelopes_;
  const std::size_t start = out.size();
  out += message.text;
  if (message.is_escaped) tidy_text(out, start);
  out += '\n';
  const std::size_t width = fields_.count();
  for (std::size_t at = start; at < out.size(); at = out.find('\n', at) + 1) {
    envelopes.offsets.push_back(next_offset_ + (at - start));
    envelopes.wrapped_lines.push_back(line);
    ++next_line_;
    for (std::size_t i = 0; i < message.fields.size(); ++i) {
      const std::string_view field = message.fields[i];
      if (!field.empty()) findings_.fields.set(i);
      if (!fields_.test(i)) continue;
      // Most fields are those of the line before.
      Envelopes::Place place = envelopes.places.size() < width
                                   ? Envelopes::Place()
                                   : envelopes.places[envelopes.places.size() - width];
      if (std::string_view(envelopes.texts).substr(place.start, place.size) != field) {
        place = {static_cast<std::uint32_t>(envelopes.texts.size()),
                 static_cast<std::uint32_t>(field.size())};
        envelopes.texts += field;
      }
      envelopes.places.push_back(place);
    }
  }
  next_offset_ += out.size() - start;
}

}  // namespace latdb
