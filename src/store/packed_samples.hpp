#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "src/formats/sink.hpp"

// Samples on their way from the reading thread to the writing one. A sample is two bytes of flags,
// eight bytes for each number that it has, and its `extra` behind a length. Never stored.
namespace latdb::packed {

// In the order of latdb_sample's columns.
enum Column : std::uint8_t {
  wall_us,
  kernel_us,
  sample_id,
  ts,
  mem_read,
  mem_write,
  failed,
  extra
};
constexpr std::array<std::string_view, 8> column_names{
    "wall_us", "kernel_us", "sample_id", "ts", "mem_read", "mem_write", "failed", "extra"};
constexpr std::size_t number_columns = failed;

// A bit for each Column.
using ColumnSet = std::uint8_t;
constexpr bool contains(ColumnSet columns, std::size_t column) {
  return (columns >> column & 1) != 0;
}

// Bytes that are appended in place, without being cleared first as a string's would be.
class Buffer {
 public:
  // Where to write up to `count` more bytes, which grow() then takes in.
  char* room_for(std::size_t count) {
    if (size_ + count > capacity_) reallocate(std::max(size_ + count, capacity_ * 2));
    return bytes_.get() + size_;
  }
  void grow(std::size_t count) { size_ += count; }
  void clear() { size_ = 0; }
  const char* data() const { return bytes_.get(); }
  std::size_t size() const { return size_; }

 private:
  void reallocate(std::size_t capacity) {
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy_n(bytes_.get(), size_, larger.get());
    bytes_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

constexpr ColumnSet all_columns = 0xff;
// Those from which distributions and their totals are made.
constexpr ColumnSet summed_columns = 1 << wall_us | 1 << mem_read | 1 << mem_write | 1 << failed;

// Packs the `wanted` columns of `sample`, and returns those of them that it has.
template <ColumnSet wanted>
ColumnSet append(Buffer& out, const Sample& sample) {
  char* const bytes = out.room_for(2 + 8 * (number_columns + 1) + sample.extra.size());
  char* at = bytes + 2;
  unsigned present = sample.failed ? 1U << failed : 0;
  unsigned reals = 0;
  const auto put = [&](Column column, Number number) {
    if (!contains(wanted, column)) return;
    const std::int64_t bits =
        number.is_integer() ? number.as_integer() : std::bit_cast<std::int64_t>(number.as_real());
    std::memcpy(at, &bits, 8);
    at += 8;
    present |= 1U << column;
    reals |= number.is_integer() ? 0 : 1U << column;
  };
  if (sample.wall_us) put(wall_us, *sample.wall_us);
  if (sample.kernel_us) put(kernel_us, *sample.kernel_us);
  if (sample.sample_id) put(sample_id, Number::integer(*sample.sample_id));
  if (sample.ts) put(ts, Number::narrowest(*sample.ts));
  if (sample.mem_read) put(mem_read, *sample.mem_read);
  if (sample.mem_write) put(mem_write, *sample.mem_write);
  if (!sample.extra.empty()) put(extra, Number::integer(std::ssize(sample.extra)));
  bytes[0] = static_cast<char>(present);
  bytes[1] = static_cast<char>(reals);
  if (contains(static_cast<ColumnSet>(present), extra))
    at = std::copy(sample.extra.begin(), sample.extra.end(), at);
  out.grow(static_cast<std::size_t>(at - bytes));
  return static_cast<ColumnSet>(present);
}

// One sample, read back.
struct Unpacked {
  // Reads the sample at `at`, and returns where the next starts.
  const char* read(const char* at) {
    present = static_cast<ColumnSet>(at[0]);
    reals = static_cast<ColumnSet>(at[1]);
    at += 2;
    for (unsigned left = present & ~(1U << failed); left != 0; left &= left - 1, at += 8) {
      std::memcpy(&bits[static_cast<std::size_t>(std::countr_zero(left))], at, 8);
    }
    extra_text = at;
    return contains(present, extra) ? at + bits[extra] : at;
  }

  bool has(std::size_t column) const { return contains(present, column); }
  Number number(std::size_t column) const {
    return contains(reals, column) ? Number::real(std::bit_cast<double>(bits[column]))
                                   : Number::integer(bits[column]);
  }

  ColumnSet present = 0;
  ColumnSet reals = 0;
  std::array<std::int64_t, column_names.size()> bits{};  // For `extra`, its length.
  const char* extra_text = nullptr;
};

}  // namespace latdb::packed
