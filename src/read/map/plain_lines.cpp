#include "src/read/map/plain_lines.hpp"

#include <algorithm>
#include <array>

#include "src/input/digits.hpp"
#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

std::optional<int> unit_exponent(const Layout& layout, std::size_t column,
                                 const ReadOptions& options) {
  const std::optional<Unit> own = (*layout.fields)[column].unit;
  const std::optional<Unit> unit = column == layout.wall_column ? layout.wall_unit
                                   : own                        ? own
                                                                : options.unit;
  return unit ? power_of_ten(*unit) : std::nullopt;
}

// Each of these reads the value at `at` and moves past it, or returns false.

// JSON forbids a leading zero.
bool take_whole(const char*& at, std::uint64_t& value) {
  const bool starts_with_zero = *at == '0';
  const int count = take_digits(at, value);
  return count == 1 || (count > 1 && !starts_with_zero);
}

bool take_time(const char*& at, int exponent, bool points_are_decimal,
               std::optional<Number>& time) {
  const char* const start = at;
  std::uint64_t digits = 0;
  if (!take_whole(at, digits)) return false;
  if (*at == '.') {
    std::uint64_t fraction = 0;
    const int places = take_digits(++at, fraction);
    if (places == 0 || !points_are_decimal || at - start > most_exact_digits + 1) return false;
    digits = digits * whole_powers_of_ten[static_cast<std::size_t>(places)] + fraction;
    exponent -= places;
  }
  time = exponent == 0 ? Number::integer(static_cast<std::int64_t>(digits))
                       : scale_quickly(digits, exponent);
  return time.has_value();
}

bool take_word(const char*& at, std::string_view& name) {
  static constexpr std::array<bool, 256> is_in_word = [] {
    std::array<bool, 256> table{};
    for (char c = '-'; c <= 'z'; ++c) {
      // From '-' to ':' are "-./", the digits and the colon.
      table[static_cast<unsigned char>(c)] = c <= ':' || c == '_' || is_letter(c);
    }
    return table;
  }();
  constexpr std::size_t longest = 1000;
  const char* const start = at;
  if (!is_letter(*at) && *at != '/') return false;
  while (is_in_word[static_cast<unsigned char>(*at)]) ++at;
  name = {start, at};
  return name.size() <= longest;
}

}  // namespace

bool PlainLines::suit(const Layout& layout, const ReadOptions& options) {
  using enum Layout::Use;
  for (std::size_t i = 0; i < layout.uses.size(); ++i) {
    const Layout::Use use = layout.uses[i];
    const bool is_time = (use == wall || use == kernel) && unit_exponent(layout, i, options);
    if (!is_time && use != seq_len && use != sample_id && use != name) return false;
  }
  return layout.wall_column.has_value();
}

std::optional<PlainLines> PlainLines::learn(const Layout& layout, const ReadOptions& options,
                                            std::string_view line,
                                            std::span<const std::string_view> values) {
  if (values.size() != layout.uses.size() || line.find_first_of({"\n\0", 2}) != line.npos) {
    return std::nullopt;
  }
  PlainLines plain;
  plain.opening_ = pieces_of({line.data(), values.front().data()});
  for (std::size_t i = 0; i < values.size(); ++i) {
    const char* const end = values[i].data() + values[i].size();
    const std::string after = i + 1 < values.size()
                                  ? std::string(end, values[i + 1].data())
                                  : std::string(end, line.data() + line.size()) + '\n';
    plain.slots_.push_back(
        {layout.uses[i], unit_exponent(layout, i, options).value_or(0), pieces_of(after)});
    plain.has_name_ |= layout.uses[i] == Layout::Use::name;

    // Otherwise a part of the value, such as an exponent, would count as fixed text.
    const std::string padded = std::string(values[i]).append(Input::padding, '\0');
    const char* at = padded.data();
    if (!plain.take_value(plain.slots_.back(), at, true) ||
        at != padded.data() + values[i].size()) {
      return std::nullopt;
    }
  }
  return plain;
}

std::vector<PlainLines::Piece> PlainLines::pieces_of(std::string_view text) {
  std::vector<Piece> pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size)) {
    std::array<char, 8> bytes{};
    std::array<char, 8> mask{};
    const std::size_t size = text.copy(bytes.data(), bytes.size());
    std::fill_n(mask.begin(), size, '\xff');
    pieces.push_back({word_at(bytes.data()), word_at(mask.data()), size});
  }
  return pieces;
}

inline bool PlainLines::skip(const std::vector<Piece>& pieces, const char*& at) {
  for (const Piece& piece : pieces) {
    if ((word_at(at) & piece.mask) != piece.bytes) return false;
    at += piece.size;
  }
  return true;
}

inline bool PlainLines::take_value(const Slot& slot, const char*& at, bool points_are_decimal) {
  using enum Layout::Use;
  if (slot.use == wall || slot.use == kernel) {
    return take_time(at, slot.exponent, points_are_decimal,
                     slot.use == wall ? sample_.wall_us : sample_.kernel_us);
  }
  if (slot.use == name) {
    // A table's row that starts with "Total" may be no record.
    return take_word(at, key_.name) &&
           (&slot != slots_.data() || !TotalRowFilter::has_caption({&key_.name, 1}));
  }
  std::uint64_t whole = 0;
  if (!take_whole(at, whole)) return false;
  (slot.use == seq_len ? key_.seq_len : sample_.sample_id) = static_cast<std::int64_t>(whole);
  return true;
}

inline SeriesId PlainLines::series(Sink& sink) {
  constexpr std::size_t small_seq_lens = std::size_t{1} << 18;
  const auto seq_len = static_cast<std::size_t>(key_.seq_len.value_or(0));
  if (has_name_ || seq_len >= small_seq_lens) return sink.series(key_);
  if (seq_len >= series_by_seq_len_.size()) series_by_seq_len_.resize(seq_len + 1);
  std::optional<SeriesId>& known = series_by_seq_len_[seq_len];
  if (!known) known = sink.series(key_);
  return *known;
}

[[gnu::flatten]] PlainLines::Taken PlainLines::add(std::string_view text, bool points_are_decimal,
                                                   Sink& sink) {
  // No value and no fixed text holds a zero, so nothing is taken past the end.
  std::int64_t lines = 0;
  for (const char* start = text.data();; ++lines) {
    const char* at = start;
    const auto take_slot = [&](const Slot& slot) {
      return take_value(slot, at, points_are_decimal) && skip(slot.after, at);
    };
    bool fits = skip(opening_, at);
    for (auto slot = slots_.begin(); fits && slot != slots_.end(); ++slot) fits = take_slot(*slot);
    if (!fits) return {lines, static_cast<std::size_t>(start - text.data())};
    sink.add(series(sink), sample_);
    start = at;
  }
}

}  // namespace latdb
