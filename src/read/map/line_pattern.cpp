#include "src/read/map/line_pattern.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

// As the JSON parser reads `text`, unless it is an odd number or no value.
[[gnu::noinline]] bool read_json_scalar(std::string_view text, Cell& cell) {
  if (is_letter(text.front())) {
    cell = {Cell::Kind::json, text, {}};
    return is_one_of(text, {"true", "false", "null"});
  }
  const std::optional<Decimal> decimal = parse_decimal(text);
  if (!decimal || !decimal->is_json || (decimal->is_negative && decimal->digits == 0)) return false;
  if (!decimal->has_point && !decimal->has_exponent) {
    if (!decimal->is_short_integer()) return false;
    const auto size = static_cast<std::int64_t>(decimal->digits);
    cell = number_cell(Number::integer(decimal->is_negative ? -size : size));
    return true;
  }
  double real = 0;
  const std::errc error = fast_float::from_chars(text.data(), text.data() + text.size(), real).ec;
  cell = number_cell(Number::real(real));
  return error == std::errc() && std::isfinite(real);
}

// The first quote, control character or `stop`, found eight bytes at a time.
inline const char* end_of_text(const char* at, char stop) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  // Sets the top bit of the first byte below `bound`, and perhaps of later ones.
  const auto below = [](std::uint64_t word, unsigned bound) {
    return (word - ones * bound) & ~word;
  };
  for (;; at += 8) {
    const std::uint64_t word = word_at(at);
    const std::uint64_t found = (below(word, ' ') | below(word ^ ones * '"', 1) |
                                 below(word ^ ones * static_cast<unsigned char>(stop), 1)) &
                                ones << 7;
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

inline const char* end_of_word(const char* at) {
  static constexpr std::array<bool, 256> is_in_word = [] {
    std::array<bool, 256> table{};
    for (char c = '+'; c <= 'z'; ++c) {
      table[static_cast<unsigned char>(c)] =
          is_letter(c) || is_digit(c) ||
          std::string_view("+-./:_@").find(c) != std::string_view::npos;
    }
    return table;
  }();
  while (is_in_word[static_cast<unsigned char>(*at)]) ++at;
  return at;
}

bool is_same_cell(const Cell& a, const Cell& b) {
  return a.kind == b.kind && a.text == b.text &&
         (a.kind != Cell::Kind::number || a.number == b.number);
}

}  // namespace

LinePattern::Slot LinePattern::slot_for(LineSyntax syntax, const Cell& cell, bool is_quoted) {
  Slot slot;
  if (syntax.kind == LineSyntax::Kind::json) {
    slot.token = cell.kind == Cell::Kind::string ? Token::json_string : Token::json_scalar;
    slot.stop = '\\';
  } else if (syntax.kind == LineSyntax::Kind::table && (is_quoted || syntax.delimiter != ' ')) {
    slot.token = Token::cell;
    if (!is_quoted) slot.stop = syntax.delimiter;
  }
  return slot;
}

std::optional<LinePattern> LinePattern::learn(const std::shared_ptr<const Plan>& plan,
                                              LineSyntax syntax, std::string_view line,
                                              std::span<const std::string_view> places,
                                              std::span<const Cell> cells,
                                              const SampleBuilder& builder) {
  const std::size_t fixed = plan->fixed_columns;
  if (places.empty() || fixed + places.size() != cells.size() || !plan->wall_column ||
      !plan->is_cell_by_cell || line.find_first_of({"\n\0", 2}) != line.npos)
    return std::nullopt;
  LinePattern pattern;
  pattern.plan_ = plan;
  pattern.cells_.assign(cells.begin(), cells.end());
  pattern.unread_.resize(cells.size());
  std::iota(pattern.unread_.begin(), pattern.unread_.end(), 0);
  cells = cells.subspan(fixed);
  pattern.opening_ = pieces_of({line.data(), places.front().data()});
  const std::string whole = (std::string(line) + '\n').append(Input::padding, '\0');
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto offset = [&](std::size_t place) {
      return static_cast<std::size_t>(places[place].data() - line.data());
    };
    const std::size_t end = offset(i) + places[i].size();
    Slot slot = slot_for(syntax, cells[i],
                         whole[end] == '"' && offset(i) > 0 && whole[offset(i) - 1] == '"');
    slot.after = pieces_of(std::string_view(whole).substr(
        end, (i + 1 < cells.size() ? offset(i + 1) : line.size() + 1) - end));

    const Column& column = plan->columns[fixed + i];
    for (const Use use : {Use::wall, Use::kernel, Use::seq_len, Use::sample_id}) {
      const bool is_time = use == Use::wall || use == Use::kernel;
      if (column.uses != UseSet{use} || (is_time && !column.unit)) continue;
      slot.direct_use = use;
      slot.unit = is_time ? *column.unit : Unit::us;
      slot.takes_point = is_time && plan->numbers.points_are_decimal();
    }
    // Outside JSON, a line with anything else for its time may be no record.
    slot.needs_digit = fixed + i == plan->wall_column && syntax.kind != LineSyntax::Kind::json;
    slot.opens_row = i == 0 && syntax.kind == LineSyntax::Kind::table;
    slot.is_name = column.uses == UseSet{Use::name} && plan->name_as == NameStyle::plain &&
                   syntax.kind != LineSyntax::Kind::json;
    slot.is_needed = builder.needs(column);

    // Otherwise a part of the value would count as fixed text.
    const char* at = whole.data() + offset(i);
    Cell cell;
    if (!take_cell(slot, at, cell) || at != whole.data() + end || !is_same_cell(cell, cells[i]))
      return std::nullopt;
    pattern.slots_.push_back(std::move(slot));
  }
  return pattern;
}

std::vector<LinePattern::Piece> LinePattern::pieces_of(std::string_view text) {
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

inline bool LinePattern::skip(const std::vector<Piece>& pieces, const char*& at) {
  for (const Piece& piece : pieces) {
    if ((word_at(at) & piece.mask) != piece.bytes) return false;
    at += piece.size;
  }
  return true;
}

// Takes only the numbers that mean the same in every format.
inline bool LinePattern::take_directly(const Slot& slot, const char*& at, SampleBuilder& builder) {
  const char* const end = at + Input::padding - 1;
  const char* next = at;
  Decimal decimal;
  std::size_t length = decimal.take_digits(next, end);
  if (length == 0 || (*at == '0' && length > 1)) return false;
  if (*next == '.') {
    const std::size_t places = decimal.take_fraction(next, end);
    if (places == 0 || !slot.takes_point) return false;
    length += places;
  }
  // JSON's parser would round a longer one.
  if (length > most_exact_digits || !skip(slot.after, next)) return false;
  at = next;
  const auto digits = static_cast<std::int64_t>(decimal.digits);
  if (slot.direct_use == Use::seq_len) {
    builder.key.seq_len = digits;
  } else if (slot.direct_use == Use::sample_id) {
    builder.sample.sample_id = digits;
  } else {
    std::optional<Number>& time =
        slot.direct_use == Use::wall ? builder.sample.wall_us : builder.sample.kernel_us;
    if (slot.unit == Unit::us && !decimal.has_point) {
      time = Number::integer(digits);
    } else {
      time = to_microseconds(decimal, slot.unit);
    }
  }
  return true;
}

[[gnu::noinline]] bool LinePattern::take_cell(const Slot& slot, const char*& at, Cell& cell) {
  const char* const start = at;
  at = slot.token == Token::cell || slot.token == Token::json_string ? end_of_text(at, slot.stop)
                                                                     : end_of_word(at);
  while (slot.token == Token::cell && at > start && at[-1] == ' ') --at;
  const std::string_view text(start, at);
  if (slot.token == Token::json_string) return cell = string_cell(text), true;
  if (text.empty())
    return cell = {}, slot.token == Token::cell && !slot.needs_digit && !slot.opens_row;
  if (slot.token == Token::json_scalar) return read_json_scalar(text, cell);
  cell = text_cell(text);
  // A reader would trim a space or a no-break space, and may drop a sentence's full stop.
  const bool has_loose_end =
      text.front() == ' ' || text.front() == '\xc2' || text.back() == '\xa0' || text.back() == '.';
  return !has_loose_end && (!slot.needs_digit || is_digit(text.front())) &&
         (!slot.opens_row || (text.front() != '#' && !TotalRowFilter::may_be_caption(text)));
}

// No value and no fixed text holds a zero, so nothing is taken past the end.
inline LinePattern::Fit LinePattern::take_line(const char*& at, SampleBuilder& builder) {
  if (!skip(opening_, at)) return {};
  const std::size_t fixed = plan_->fixed_columns;
  Fit fit{true, true, fixed};
  for (const Slot& slot : slots_) {
    if (slot.direct_use != Use::extra && take_directly(slot, at, builder)) continue;
    const auto index = fixed + static_cast<std::size_t>(&slot - slots_.data());
    Cell& cell = cells_[index];
    if (!take_cell(slot, at, cell) || !skip(slot.after, at)) return {};
    if (&slot == &slots_.back()) fit.ends_in_value = !cell.text.empty();
    if (slot.is_name && !cell.text.empty() && is_plainly_public(plan_->columns[index], cell.text)) {
      builder.set_name(cell.text);
    } else if (slot.is_needed) {
      unread_[fit.unread++] = index;
    }
  }
  return fit;
}

[[gnu::noinline]] bool LinePattern::read_cells(std::size_t count, SampleBuilder& builder) const {
  return std::ranges::all_of(std::span(unread_).first(count), [&](std::size_t index) {
    const bool ends_plan =
        index == plan_->wall_column && plan_->numbers.is_decided_by(cells_[index]);
    return !ends_plan && builder.read(index, cells_).empty();
  });
}

[[gnu::flatten]] LinePattern::Taken LinePattern::add(std::string_view text, std::int64_t line,
                                                     SampleBuilder& builder) {
  Taken taken;
  // A line of direct values alone overwrites all that the one before has set, and needs no start.
  bool needs_start = true;
  for (const char* start = text.data();;) {
    needs_start ? builder.start(line + taken.lines + 1) : builder.set_line(line + taken.lines + 1);
    const char* at = start;
    const Fit fit = take_line(at, builder);
    if (!fit.fits) return taken;
    const bool was_started = std::exchange(needs_start, fit.unread > 0);
    if (fit.unread > 0 && !was_started) continue;
    if (fit.unread > 0 && !read_cells(fit.unread, builder)) return taken;
    builder.store();
    taken = {taken.lines + 1, static_cast<std::size_t>(at - text.data()), fit.ends_in_value};
    start = at;
  }
}

}  // namespace latdb
