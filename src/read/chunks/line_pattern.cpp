#include "src/read/chunks/line_pattern.hpp"

#include <algorithm>
#include <array>

#include "src/read/sniff/total_rows.hpp"

namespace latdb {
namespace {

// The first quote, control character or `stop`, found eight bytes at a time.
inline const char* end_of_text(const char* at, char stop) {
  for (;; at += 8) {
    const std::uint64_t word = word_at(at);
    const std::uint64_t found =
        bytes_below(word, ' ') | bytes_equal(word, '"') | bytes_equal(word, stop);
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

std::optional<LinePattern> LinePattern::learn(LineSyntax syntax, std::string_view line,
                                              std::span<const std::string_view> places,
                                              std::span<const Cell> cells, std::size_t time_cell) {
  if (places.empty() || places.size() != cells.size() ||
      line.find_first_of({"\n\0", 2}) != line.npos)
    return std::nullopt;
  LinePattern pattern;
  pattern.opening_ = words_of({line.data(), places.front().data()});
  const std::string whole = (std::string(line) + '\n').append(Input::padding, '\0');
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto offset = [&](std::size_t place) {
      return static_cast<std::size_t>(places[place].data() - line.data());
    };
    const std::size_t end = offset(i) + places[i].size();
    Slot slot = slot_for(syntax, cells[i],
                         whole[end] == '"' && offset(i) > 0 && whole[offset(i) - 1] == '"');
    slot.further = words_of(std::string_view(whole).substr(
        end, (i + 1 < cells.size() ? offset(i + 1) : line.size() + 1) - end));
    if (slot.further.empty()) return std::nullopt;
    slot.after = slot.further.front();
    slot.further.erase(slot.further.begin());
    // Outside JSON, a line with anything else for its time may be no record.
    slot.needs_digit = i == time_cell && syntax.kind != LineSyntax::Kind::json;
    slot.opens_row = i == 0 && syntax.kind == LineSyntax::Kind::table;

    // Otherwise a part of the value would count as fixed text.
    const char* at = whole.data() + offset(i);
    RawCell cell;
    if (!take_cell(slot, at, cell) || at != whole.data() + end ||
        !is_same_cell(cell.cell(), cells[i]))
      return std::nullopt;
    pattern.slots_.push_back(std::move(slot));
  }
  return pattern;
}

std::vector<LinePattern::FixedWord> LinePattern::words_of(std::string_view text) {
  std::vector<FixedWord> words;
  for (; !text.empty(); text.remove_prefix(words.back().size)) {
    std::array<char, 8> bytes{};
    std::array<char, 8> mask{};
    const std::size_t size = text.copy(bytes.data(), bytes.size());
    std::fill_n(mask.begin(), size, '\xff');
    words.push_back({word_at(bytes.data()), word_at(mask.data()), size});
  }
  return words;
}

inline bool LinePattern::skip(const FixedWord& word, const char*& at) {
  return (word_at(std::exchange(at, at + word.size)) & word.mask) == word.bytes;
}

[[gnu::noinline]] bool LinePattern::take_unusual_text(const Slot& slot, const char*& at,
                                                      RawCell& cell) {
  for (; cell.size > 0 && at[-1] == ' '; --at) --cell.size;
  const std::string_view text = cell.text();
  if (text.empty()) return slot.token == Token::cell && !slot.needs_digit && !slot.opens_row;
  // A reader would trim a space or a no-break space, and may drop a sentence's full stop.
  const bool has_loose_end =
      text.front() == ' ' || text.front() == '\xc2' || text.back() == '\xa0' || text.back() == '.';
  return !has_loose_end && (!slot.needs_digit || is_digit(text.front())) &&
         (!slot.opens_row || (text.front() != '#' && !TotalRowFilter::may_be_caption(text)));
}

[[gnu::always_inline]] inline bool LinePattern::take_cell(const Slot& slot, const char*& at,
                                                          RawCell& cell) {
  const char* const start = at;
  const bool is_word = slot.token == Token::word || slot.token == Token::json_scalar;
  at = is_word ? end_of_word(at) : end_of_text(at, slot.stop);
  cell = {start, static_cast<std::uint32_t>(at - start), Cell::Kind::text};
  if (slot.token == Token::json_string) return cell.kind = Cell::Kind::string, true;
  if (slot.token == Token::json_scalar) {
    cell.kind = Cell::Kind::number;
    if (PlainDecimal number; cell.read(number)) return true;
    const std::optional<Cell::Kind> kind = kind_of_json_scalar(cell.text());
    return kind && (cell.kind = *kind, true);
  }
  // Most cells start with a digit or a letter and end in one, and need no closer look.
  const auto is_plain = [](char c) { return c >= '/' && c <= 'z'; };
  if (at != start && is_plain(at[-1]) &&
      (slot.needs_digit || slot.opens_row ? is_digit(*start) && at[-1] != 'e' : is_plain(*start)))
    return true;
  const char* end = at;  // A copy, so that `at` can stay in a register.
  const bool is_taken = take_unusual_text(slot, end, cell);
  at = end;
  return is_taken;
}

// Only the last fixed text holds a line break, and no value does, so it stays within the line.
[[gnu::flatten]] const char* LinePattern::split(const char* at, RawCell* cells,
                                                std::size_t stride) const {
  for (const FixedWord& word : opening_) {
    if (!skip(word, at)) return nullptr;
  }
  for (const Slot& slot : slots_) {
    if (!take_cell(slot, at, *cells) || !skip(slot.after, at)) return nullptr;
    for (const FixedWord& word : slot.further) {
      if (!skip(word, at)) return nullptr;
    }
    cells += stride;
  }
  return at;
}

}  // namespace latdb
