#include "src/input/input.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "src/error.hpp"
#include "src/input/decompress.hpp"
#include "src/input/text_decoder.hpp"
#include "src/limits.hpp"

namespace latdb {
namespace {

constexpr std::size_t first_read_bytes = limits::mebibyte;
// Small enough to stay in the processor's cache while it is hashed, checked and parsed.
constexpr std::size_t later_read_bytes = std::size_t{128} << 10;

}  // namespace

struct Input::Hash {
  XXH3_state_t state;
};

Input::Input(std::string name, std::unique_ptr<ByteSource> source)
    : name_(std::move(name)),
      source_(decompress(std::move(source), name_)),
      hash_(std::make_unique<Hash>()) {
  XXH3_128bits_reset(&hash_->state);
  std::string first;
  while (!at_end_ && first.size() < first_read_bytes) {
    read_bytes();
    first += bytes_;
  }
  bytes_ = std::move(first);
  decoder_ = std::make_unique<TextDecoder>(bytes_);
  decode_bytes();
}

Input::~Input() = default;

void Input::read_bytes() {
  bytes_.resize(later_read_bytes);
  bytes_.resize(source_->read(bytes_));
  at_end_ = bytes_.size() < later_read_bytes;
  XXH3_128bits_update(&hash_->state, bytes_.data(), bytes_.size());
}

void Input::decode_bytes() {
  decoder_->decode(bytes_, at_end_, text_);
  text_.append(padding, '\0');
  text_.resize(text_.size() - padding);
}

bool Input::extend() {
  if (at_end_) return false;
  text_.erase(0, consumed_);
  consumed_ = 0;
  // Growing by half keeps a reader that rescans a long record linear.
  const std::size_t wanted = text_.size() + std::min(text_.size() / 2, limits::record_bytes);
  do {
    read_bytes();
    decode_bytes();
  } while (!at_end_ && text_.size() <= wanted);
  return true;
}

bool Input::extend_record(std::int64_t line) {
  check_record_size(window().size(), line);
  return extend();
}

void Input::fail_too_long(std::int64_t line) const {
  fail(line, fmt::format("a line or record is longer than the limit of {} MiB",
                         limits::record_bytes / limits::mebibyte));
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
  std::string whole = bytes_;
  while (!at_end_) {
    read_bytes();
    check_document_size(whole.size() + bytes_.size());
    whole += bytes_;
  }
  return whole;
}

std::string Input::fingerprint() {
  while (!at_end_) read_bytes();
  const XXH128_hash_t hash = XXH3_128bits_digest(&hash_->state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void Input::fail(std::int64_t line, std::string_view cause) const {
  throw Error("{}:{}: {}", name_, line, cause);
}

}  // namespace latdb
