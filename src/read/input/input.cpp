#include "src/read/input/input.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <future>
#include <optional>
#include <utility>

#include "ext/base/limits.hpp"
#include "ext/base/text.hpp"
#include "src/read/input/decompress.hpp"
#include "src/read/input/text_decoder.hpp"

namespace latdb {
namespace {

constexpr std::size_t stretch_bytes = limits::mebibyte;
// Small enough to stay in the processor's cache while it is hashed and checked.
constexpr std::size_t piece_bytes = std::size_t{128} << 10;
// Room before a stretch for the unfinished line of the one before.
constexpr std::size_t lead_bytes = 4096;

}  // namespace

// The file behind the window. Once a reader has asked for more text, another thread stays one
// stretch ahead of it, reading, unpacking, hashing and decoding.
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

  void decode_stretch() {
    stretch.resize(lead_bytes);
    for (std::size_t done = 0; done < stretch_bytes && !is_drained; done += piece_bytes) {
      const std::string_view bytes = read();
      decoder->decode(bytes, is_drained, stretch);
    }
  }

  XXH3_state_t hash;
  std::uint64_t size = 0;
  std::function<void(std::string_view)> tap;
  std::unique_ptr<ByteSource> source;
  std::optional<TextDecoder> decoder;
  std::string piece;
  std::string stretch;
  bool is_drained = false;
  std::future<void> ahead;  // Last, so that it is waited for before the rest is destroyed.
};

Input::Input(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)),
      supply_(std::make_unique<Supply>(decompress(std::move(source), name_))) {
  while (!supply_->is_drained && first_bytes_.size() < stretch_bytes)
    first_bytes_ += supply_->read();
  at_end_ = supply_->is_drained;
  supply_->decoder.emplace(first_bytes_).decode(first_bytes_, at_end_, text_);
  count_text(text_);
  pad();
}

Input::~Input() = default;

void Input::count_text(std::string_view text) {
  if (const std::size_t first = text.find('\0'); first != std::string_view::npos) {
    if (nul_bytes_ == 0) first_nul_offset_ = text_bytes_ + first;
    nul_bytes_ += static_cast<std::uint64_t>(std::ranges::count(text, '\0'));
  }
  text_bytes_ += text.size();
}

void Input::pad() {
  text_.append(padding, '\0');
  text_.resize(text_.size() - padding);
}

void Input::take_stretch(std::string& stretch) {
  count_text(std::string_view(stretch).substr(lead_bytes));
  const std::string_view left = window();
  if (left.size() <= lead_bytes) {
    consumed_ = lead_bytes - left.size();
    left.copy(stretch.data() + consumed_, left.size());
    text_.swap(stretch);
  } else {
    text_.erase(0, std::exchange(consumed_, 0));
    text_.append(stretch, lead_bytes);
  }
}

bool Input::extend() {
  if (at_end_) return false;
  // Growing by half keeps a reader that rescans a long record linear.
  const std::size_t wanted = window().size() + std::min(window().size() / 2, limits::record_bytes);
  Supply& supply = *supply_;
  do {
    supply.ahead.valid() ? supply.ahead.get() : supply.decode_stretch();
    take_stretch(supply.stretch);
    at_end_ = supply.is_drained;
    if (!at_end_) supply.ahead = std::async(std::launch::async, &Supply::decode_stretch, &supply);
  } while (!at_end_ && window().size() <= wanted);
  pad();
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
  if (supply_->ahead.valid()) supply_->ahead.get();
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
  throw LineError(fmt::format("{}:{}: {}", name_, line_in_file(line), cause), line);
}

}  // namespace latdb
