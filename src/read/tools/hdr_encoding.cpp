// All numbers are big-endian. A histogram is a cookie, a length, and zlib data that holds another
// cookie, a header, and a count for each bucket. One of doubles has a header of its own before
// that.

#include "src/read/tools/hdr_encoding.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"

namespace latdb {
namespace {

constexpr std::uint64_t hdr_double_cookie = 0x0c72124f;
// These have the size of a count in their second digit from the end.
constexpr std::uint64_t hdr_cookies[] = {0x1c849308, 0x1c849301, 0x1c849303};  // By version.
constexpr std::uint64_t hdr_size_digit = 0xf0;

class HdrBytes {
 public:
  explicit HdrBytes(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw Error("it is cut short");
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::uint64_t take_word(std::uint64_t size) {
    std::uint64_t word = 0;
    for (const char byte : take(size)) word = word << 8 | static_cast<unsigned char>(byte);
    return word;
  }
  // Zigzag LEB128, whose ninth byte has eight bits.
  std::int64_t take_signed() {
    std::uint64_t bits = 0;
    for (int shift = 0;; shift += 7) {
      const std::uint64_t byte = take_word(1);
      bits |= (shift == 56 ? byte : byte & 0x7f) << shift;
      if (shift == 56 || byte < 0x80)
        return static_cast<std::int64_t>(bits >> 1 ^ (0 - (bits & 1)));
    }
  }

 private:
  std::string_view rest_;
};

std::string inflate_histogram(std::string_view packed) {
  for (std::size_t room = 4 * packed.size() + 4096; room <= 4 * limits::benchmark_bytes;
       room *= 4) {
    std::string bytes(std::min(room, limits::benchmark_bytes), '\0');
    uLongf size = bytes.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                                  reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    bytes.resize(size);
    if (status == Z_OK) return bytes;
    if (status != Z_BUF_ERROR) throw Error("its compressed data is damaged");
  }
  throw Error("it is larger than the limit of {} MiB", limits::benchmark_bytes / limits::mebibyte);
}

// Each power of two has equally many buckets, enough for `digits`. The first has twice as many.
class HdrLayout {
 public:
  HdrLayout(std::uint64_t digits, std::uint64_t lowest) {
    if (digits > 5) throw Error("it claims {} significant digits", digits);
    half_bits_ =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(2 * std::pow(10, digits)) - 1)) -
        1;
    unit_bits_ = static_cast<int>(std::bit_width(lowest | 1)) - 1;
  }

  std::int64_t highest_in(std::uint64_t index) const {
    const std::uint64_t doublings = std::max<std::uint64_t>(index >> half_bits_, 1) - 1;
    const std::uint64_t place = index - (doublings << half_bits_);
    const std::uint64_t shift = doublings + static_cast<std::uint64_t>(unit_bits_);
    if (shift + static_cast<std::uint64_t>(std::bit_width(place)) > 63)
      throw Error("a value in it is too large");
    return static_cast<std::int64_t>(((place + 1) << shift) - 1);
  }

 private:
  int half_bits_ = 0;
  int unit_bits_ = 0;
};

std::vector<HdrBucket> read_hdr_counts(HdrBytes bytes, bool is_double) {
  const std::uint64_t cookie = bytes.take_word(4);
  const auto version =
      std::ranges::find(hdr_cookies, cookie & ~hdr_size_digit) - std::begin(hdr_cookies);
  const std::uint64_t count_size = cookie >> 4 & 0xe;
  if (version > 2 || (version < 2 && !std::has_single_bit(count_size)))
    throw Error("its encoding is unknown");
  const std::uint64_t length = version > 0 ? bytes.take_word(4) : 0;
  // The offset of the first index, which the writer has already applied.
  if (version > 0) bytes.take(4);
  const std::uint64_t digits = bytes.take_word(4);
  const HdrLayout layout(digits, bytes.take_word(8));
  bytes.take(8);  // The highest value that it could hold.
  const auto ratio = std::bit_cast<double>(bytes.take_word(8));  // In version 0, the total count.
  if (is_double && !(version > 0 && ratio > 0 && ratio < 1e100))
    throw Error("its scale is not a number above 0");
  if (version > 0) bytes = HdrBytes(bytes.take(length));

  std::vector<HdrBucket> buckets;
  for (std::uint64_t index = 0; !bytes.empty();) {
    const std::int64_t count =
        version == 2 ? bytes.take_signed() : static_cast<std::int64_t>(bytes.take_word(count_size));
    if (count < (version == 2 ? INT32_MIN : 0)) throw Error("a count in it is damaged");
    if (count > 0) {
      const std::int64_t highest = layout.highest_in(index);
      buckets.push_back({is_double ? Number::real(static_cast<double>(highest) * ratio)
                                   : Number::integer(highest),
                         count});
    }
    // A negative count stands for that many empty buckets.
    index += count < 0 ? static_cast<std::uint64_t>(-count) : 1;
  }
  return buckets;
}

}  // namespace

std::vector<HdrBucket> decode_hdr_histogram(std::string_view base64) {
  const std::optional<std::string> decoded = decode_base64(base64);
  if (!decoded) throw Error("it is not base 64");
  HdrBytes bytes(*decoded);
  const bool is_double = bytes.take_word(4) == hdr_double_cookie;
  if (is_double)
    bytes.take(4 + 8 + 4);  // Its digits and range, and the cookie of the integers in it.
  const std::uint64_t length = bytes.take_word(4);
  const std::string inflated = inflate_histogram(bytes.take(length));
  return read_hdr_counts(HdrBytes(inflated), is_double);
}

}  // namespace latdb
