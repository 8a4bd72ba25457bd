#include "src/read/map/line_pattern.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

// As the JSON parser reads `text`, unless it is an odd number or no value.
bool read_json_scalar(std::string_view text, Cell& cell) {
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

bool is_same_cell(const Cell& a, const Cell& b) {
  return a.kind == b.kind && a.text == b.text &&
         (a.kind != Cell::Kind::number || a.number == b.number);
}

}  // namespace

LinePattern::Slot LinePattern::slot_for(LineSyntax syntax, const Cell& cell, bool is_quoted) {
  Slot slot;
  if (syntax.kind == LineSyntax::Kind::table) slot.token = Token::cell;
  if (syntax.kind == LineSyntax::Kind::json) {
    slot.token = cell.kind == Cell::Kind::string ? Token::json_string : Token::json_scalar;
  }
  for (std::size_t byte = ' '; byte < slot.may_hold.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (slot.token == Token::cell) {
      slot.may_hold[byte] = c != '"' && (is_quoted || c != syntax.delimiter);
    } else if (slot.token == Token::json_string) {
      slot.may_hold[byte] = c != '"' && c != '\\';
    } else {
      slot.may_hold[byte] = is_letter(c) || is_digit(c) ||
                            std::string_view("+-./:_@").find(c) != std::string_view::npos;
    }
  }
  // Between white space, an empty cell would be none.
  if (slot.token == Token::cell && syntax.delimiter == ' ' && !is_quoted) slot.token = Token::word;
  return slot;
}

std::optional<LinePattern> LinePattern::learn(const std::shared_ptr<const Plan>& plan,
                                              LineSyntax syntax, std::string_view line,
                                              std::span<const std::string_view> places,
                                              std::span<const Cell> cells,
                                              const SampleBuilder& builder) {
  if (places.size() != cells.size() || !plan->wall_column ||
      line.find_first_of({"\n\0", 2}) != line.npos)
    return std::nullopt;
  LinePattern pattern;
  pattern.plan_ = plan;
  pattern.cells_.resize(cells.size());
  pattern.opening_ = pieces_of({line.data(), places.front().data()});
  const std::string whole = std::string(line) + '\n';
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto offset = [&](std::size_t place) {
      return static_cast<std::size_t>(places[place].data() - line.data());
    };
    const std::size_t end = offset(i) + places[i].size();
    Slot slot = slot_for(syntax, cells[i],
                         whole[end] == '"' && offset(i) > 0 && whole[offset(i) - 1] == '"');
    slot.after = pieces_of(std::string_view(whole).substr(
        end, i + 1 < cells.size() ? offset(i + 1) - end : whole.npos));

    const Column& column = plan->columns[i];
    for (const Use use : {Use::wall, Use::kernel, Use::seq_len, Use::sample_id}) {
      const bool is_time = use == Use::wall || use == Use::kernel;
      if (column.uses != UseSet{use} || (is_time && !column.unit)) continue;
      slot.direct_use = use;
      slot.unit = is_time ? *column.unit : Unit::us;
      slot.takes_point = is_time && plan->numbers.points_are_decimal();
    }
    // Outside JSON, a line with anything else for its time may be no record.
    slot.needs_digit = i == plan->wall_column && syntax.kind != LineSyntax::Kind::json;
    slot.opens_row = i == 0 && syntax.kind == LineSyntax::Kind::table;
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
inline bool LinePattern::take_directly(const Slot& slot, const char*& at, const char* end,
                                       SampleBuilder& builder) {
  Decimal decimal;
  const char* next = at;
  if (!decimal.take(next, end) || !decimal.is_json || decimal.is_negative || decimal.has_exponent ||
      (decimal.has_point && !slot.takes_point) ||
      decimal.digits >= whole_powers_of_ten[most_exact_digits] || !skip(slot.after, next)) {
    return false;
  }
  at = next;
  if (slot.direct_use == Use::wall || slot.direct_use == Use::kernel) {
    (slot.direct_use == Use::wall ? builder.sample.wall_us : builder.sample.kernel_us) =
        to_microseconds(decimal, slot.unit);
  } else {
    (slot.direct_use == Use::seq_len ? builder.key.seq_len : builder.sample.sample_id) =
        static_cast<std::int64_t>(decimal.digits);
  }
  return true;
}

inline bool LinePattern::take_cell(const Slot& slot, const char*& at, Cell& cell) {
  const char* const start = at;
  while (slot.may_hold[static_cast<unsigned char>(*at)]) ++at;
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
inline bool LinePattern::take_line(const char*& at, const char* end, SampleBuilder& builder,
                                   bool& ends_in_value) {
  if (!skip(opening_, at)) return false;
  unread_.clear();
  for (const Slot& slot : slots_) {
    ends_in_value = slot.direct_use && take_directly(slot, at, end, builder);
    if (ends_in_value) continue;
    const auto index = static_cast<std::size_t>(&slot - slots_.data());
    if (!take_cell(slot, at, cells_[index]) || !skip(slot.after, at)) return false;
    ends_in_value = !cells_[index].text.empty();
    if (slot.is_needed) unread_.push_back(index);
  }
  const NumberStyle& numbers = plan_->numbers;
  for (const std::size_t index : unread_) {
    if (index == plan_->wall_column && numbers.is_decided_by(cells_[index])) return false;
    if (!builder.read(index, cells_).empty()) return false;
  }
  return true;
}

LinePattern::Taken LinePattern::add(std::string_view text, std::int64_t line,
                                    SampleBuilder& builder) {
  Taken taken;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();; ++taken.lines) {
    builder.start(line + taken.lines + 1);
    bool ends_in_value = false;
    if (!take_line(at, end, builder, ends_in_value)) return taken;
    builder.store();
    taken.bytes = static_cast<std::size_t>(at - text.data());
    taken.ended_in_value = ends_in_value;
  }
}

}  // namespace latdb
