#include "src/read/input/input.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <future>
#include <optional>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"
#include "ext/values/timestamp.hpp"
#include "src/read/input/decompress.hpp"
#include "src/read/input/text_decoder.hpp"

namespace latdb {
namespace {

constexpr std::size_t buffer_bytes = limits::mebibyte;
// Small enough to stay in the processor's cache while it is hashed and checked.
constexpr std::size_t piece_bytes = std::size_t{128} << 10;
constexpr std::size_t lead_bytes = 4096;

}  // namespace

// The file behind the window. Once a reader has asked for more text, another thread stays one
// buffer ahead of it, reading, unpacking, hashing and decoding.
struct Input::Supply {
  explicit Supply(std::unique_ptr<ByteSource> bytes) : source(std::move(bytes)) {
    XXH3_128bits_reset(&hash);
  }

  std::string_view read() {
    piece.resize(piece_bytes);
    piece.resize(source->read(piece));
    is_drained = piece.size() < piece_bytes;
    XXH3_128bits_update(&hash, piece.data(), piece.size());
    size += piece.size();
    if (tap) tap(piece);
    return piece;
  }

  Buffer next_buffer() {
    Buffer buffer{std::make_shared<std::string>()};
    std::string& text = *buffer.bytes;
    text.reserve(lead_bytes + buffer_bytes + 2 * padding);
    text.resize(lead_bytes);
    wrapped.clear();
    try {
      for (std::size_t done = 0; done < buffer_bytes && !is_drained; done += piece_bytes) {
        const std::string_view bytes = read();
        decoder->decode(bytes, is_drained, unwrapper ? wrapped : text);
      }
      if (unwrapper) buffer.envelopes = unwrapper->add(wrapped, is_drained, text);
    } catch (...) {
      buffer.failure = std::current_exception();
    }
    text.append(padding, '\0');
    buffer.is_last = is_drained || buffer.failure;
    return buffer;
  }

  XXH3_state_t hash;
  std::uint64_t size = 0;
  std::function<void(std::string_view)> tap;
  std::unique_ptr<ByteSource> source;
  std::optional<TextDecoder> decoder;
  std::optional<Unwrapper> unwrapper;
  std::string piece;
  std::string wrapped;
  bool is_drained = false;
  std::future<Buffer> ahead;  // Last, so that it is waited for before the rest is destroyed.
};

Input::Input(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)),
      written_at_(source->written_at().value_or(current_time())),
      supply_(std::make_unique<Supply>(decompress(std::move(source), name_))) {
  while (!supply_->is_drained && first_bytes_.size() < buffer_bytes)
    first_bytes_ += supply_->read();
  at_end_ = supply_->is_drained;
  decode_as({});
}

void Input::decode_as(const std::string& encoding) {
  std::string text;
  supply_->decoder.emplace(first_bytes_, encoding).decode(first_bytes_, at_end_, text);
  start_with(std::move(text));
}

void Input::start_with(std::string text) {
  text_ = std::make_shared<std::string>(std::move(text));
  text_bytes_ = nul_bytes_ = 0;
  count_text(*text_);
  window_ = std::string_view(text_->append(padding, '\0')).substr(0, text_bytes_);
}

bool Input::has_escaped_bytes() const {
  return supply_->decoder && supply_->decoder->has_escaped();
}

Input::~Input() = default;

void Input::unwrap(const Wrapping& wrapping) {
  for (std::size_t i = 0; i < Message::field_names.size(); ++i) {
    if (wrapping.fields.test(i)) envelope_names_.push_back(Message::field_names[i]);
  }
  envelopes_ = EnvelopeList(envelope_names_.size());
  std::string text;
  take_envelopes(supply_->unwrapper.emplace(wrapping, name_, excerpt_).add(window_, at_end_, text));
  start_with(std::move(text));
}

void Input::take_envelopes(std::shared_ptr<const Envelopes> envelopes) {
  for (std::int64_t line = envelopes->first_line;
       const std::int64_t wrapped : envelopes->wrapped_lines) {
    if (wrapped - line != line_shifts_.back().second)
      line_shifts_.emplace_back(line, wrapped - line);
    ++line;
  }
  envelopes_.add(std::move(envelopes));
  // A record is added when its last line has been read.
  envelopes_.drop_before(offset() - std::min<std::uint64_t>(offset(), limits::record_bytes));
}

const Unwrapper::Findings* Input::unwrapping() const {
  if (supply_->ahead.valid()) supply_->ahead.wait();
  return supply_->unwrapper ? &supply_->unwrapper->findings() : nullptr;
}

std::int64_t Input::wrapped_line(std::int64_t line) const {
  const auto after =
      std::upper_bound(line_shifts_.begin() + 1, line_shifts_.end(), std::pair(line, INT64_MAX));
  return line + std::prev(after)->second;
}

void Input::count_text(std::string_view text) {
  if (const std::size_t first = text.find('\0'); first != std::string_view::npos) {
    if (nul_bytes_ == 0) first_nul_offset_ = text_bytes_ + first;
    nul_bytes_ += static_cast<std::uint64_t>(std::ranges::count(text, '\0'));
  }
  text_bytes_ += text.size();
}

std::string_view Input::Buffer::text() const {
  return std::string_view(*bytes).substr(lead_bytes, bytes->size() - lead_bytes - padding);
}

// Returns false if there is no further buffer.
bool Input::read_ahead() {
  if (at_end_ || (!ahead_.empty() && ahead_.back().is_last)) return false;
  Supply& supply = *supply_;
  const Buffer& buffer =
      ahead_.emplace_back(supply.ahead.valid() ? supply.ahead.get() : supply.next_buffer());
  if (!buffer.is_last) supply.ahead = std::async(std::launch::async, &Supply::next_buffer, &supply);
  if (buffer.envelopes) take_envelopes(buffer.envelopes);
  return true;
}

Input::Ahead Input::peek(std::uint64_t wanted) {
  if (wanted < text_bytes_) return {window_.substr(wanted - offset()), text_};
  std::uint64_t start = text_bytes_;
  for (std::size_t i = 0; (i < ahead_.size() || read_ahead()) && !ahead_[i].failure; ++i) {
    const std::string_view text = ahead_[i].text();
    if (wanted < start + text.size()) return {text.substr(wanted - start), ahead_[i].bytes};
    start += text.size();
  }
  return {};
}

void Input::take_buffer() {
  if (ahead_.empty()) read_ahead();
  if (ahead_.front().failure) std::rethrow_exception(ahead_.front().failure);
  const Buffer buffer = std::move(ahead_.front());
  ahead_.pop_front();
  at_end_ = buffer.is_last;
  count_text(buffer.text());
  const std::size_t size = window_.size() + buffer.text().size();
  if (window_.size() <= lead_bytes) {
    window_.copy(buffer.bytes->data() + lead_bytes - window_.size(), window_.size());
    text_ = buffer.bytes;
  } else {
    if (text_.use_count() > 1) {  // Someone who has peeked is reading it.
      text_ = std::make_shared<std::string>(window_);
    } else {
      text_->resize(text_->size() - padding);
      text_->erase(0, text_->size() - window_.size());
    }
    text_->append(*buffer.bytes, lead_bytes);
  }
  window_ = std::string_view(*text_).substr(text_->size() - padding - size, size);
}

bool Input::extend() {
  if (at_end_) return false;
  // Growing by half keeps a reader that rescans a long record linear.
  const std::size_t wanted = window().size() + std::min(window().size() / 2, limits::record_bytes);
  do {
    take_buffer();
  } while (!at_end_ && window().size() <= wanted);
  return true;
}

bool Input::extend_record(std::int64_t line) {
  check_record_size(window().size(), line);
  return extend();
}

void Input::fail_too_long(std::int64_t line) const {
  fail(line, fmt::format("a line or record is longer than the limit of {} MiB",
                         longest_record_ / limits::mebibyte));
}

void Input::fail_too_many_fields(std::int64_t line) const {
  fail(line,
       "a record has more fields than the limit of " + with_commas(limits::fields_per_record));
}

void Input::check_document_size(std::size_t size) const {
  if (size > limits::document_bytes) {
    throw Error("{}: this format is read whole, and the file is larger than the limit of {} MiB",
                name_, limits::document_bytes / limits::mebibyte);
  }
}

std::string_view Input::whole_text() {
  while (extend()) check_document_size(window().size());
  return window();
}

std::string Input::whole_bytes() {
  std::string whole = first_bytes_;
  while (!supply_->is_drained) {
    const std::string_view bytes = supply_->read();
    check_document_size(whole.size() + bytes.size());
    whole += bytes;
  }
  at_end_ = true;
  return whole;
}

std::string Input::fingerprint() {
  if (supply_->ahead.valid()) ahead_.push_back(supply_->ahead.get());
  if (!ahead_.empty() && ahead_.back().failure) std::rethrow_exception(ahead_.back().failure);
  while (!supply_->is_drained) supply_->read();
  at_end_ = true;
  const XXH128_hash_t hash = XXH3_128bits_digest(&supply_->hash);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::uint64_t Input::content_bytes() const { return supply_->size; }

void Input::tap(std::function<void(std::string_view)> use) {
  use(first_bytes_);
  supply_->tap = std::move(use);
}

void Input::fail(std::int64_t line, std::string_view cause) const {
  throw LineError(fmt::format("{}:{}: {}", name_, line_in_file(line), cause), wrapped_line(line));
}

}  // namespace latdb
