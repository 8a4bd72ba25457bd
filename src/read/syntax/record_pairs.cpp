#include "src/read/syntax/record_pairs.hpp"

#include <algorithm>

namespace latdb {
namespace {

constexpr std::size_t least_look_back_bytes = std::size_t{64} << 10;
constexpr std::size_t most_look_back_bytes = 16 * limits::mebibyte;

}  // namespace

const std::string* FirstHalves::find(const std::string& key) const {
  for (const auto* const records : {&newer_, &older_}) {
    if (const auto found = records->find(key); found != records->end()) return &found->second;
  }
  return nullptr;
}

void FirstHalves::set(const std::string& key, std::string_view record) {
  constexpr std::size_t most_bytes = 16 * limits::mebibyte;
  constexpr std::size_t entry_bytes = 100;
  if (newer_bytes_ > most_bytes) {
    older_ = std::exchange(newer_, {});
    newer_bytes_ = 0;
    // What lies further back may have been superseded by what is now forgotten.
    bytes_looked_back = most_look_back_bytes;
  }
  const auto [entry, is_new] = newer_.try_emplace(key);
  newer_bytes_ += record.size() + (is_new ? key.size() + entry_bytes : 0);
  newer_bytes_ -= entry->second.size();
  // Assigning would keep the room of a longer record.
  std::string(record).swap(entry->second);
}

void FirstHalves::add_earlier(const FirstHalves& earlier) {
  for (const auto* const records : {&earlier.newer_, &earlier.older_})
    older_.insert(records->begin(), records->end());
}

RecordPairs::RecordPairs(Reading& reading)
    : reading_(reading),
      before_("regex-before", reading.options.regex_before, reading.options.escapes),
      after_("regex-after", reading.options.regex_after, reading.options.escapes),
      key_("pair-by", reading.options.pair_by, Escapes::none) {
  for (const std::string_view name : before_.names()) {
    if (!after_.index_of(name)) names_.push_back(name);
  }
  names_.insert(names_.end(), after_.names().begin(), after_.names().end());
  for (const std::string_view name : before_.names())
    places_.push_back(static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin()));
}

std::optional<std::string> RecordPairs::key_of(std::string_view record) {
  if (!key_.match(record)) return std::nullopt;
  std::string key;
  for (const std::string_view part : key_.cells()) (key += part) += '\n';
  return key;
}

// Lines may lie between an excerpt's opening and the rest, so what waits in the first is void.
void RecordPairs::reach(std::int64_t line) {
  if (!reading_.input.is_past_opening(line) || std::exchange(is_past_opening_, true)) return;
  const Excerpt* const excerpt = reading_.input.excerpt();
  waiting_ = excerpt->first_halves ? *excerpt->first_halves : FirstHalves();
}

void RecordPairs::remember(std::string_view first_half, std::int64_t line) {
  reach(line);
  if (const std::optional<std::string> key = key_of(first_half)) waiting_.set(*key, first_half);
  has_first_halves_ =
      has_first_halves_ || (before_.match(first_half) &&
                            !std::ranges::all_of(before_.cells(), &std::string_view::empty));
}

std::span<const std::string_view> RecordPairs::complete(std::string_view second_half,
                                                        std::int64_t line) {
  reach(line);
  after_.match(second_half);
  cells_.assign(names_.size() - after_.names().size(), {});
  cells_.insert(cells_.end(), after_.cells().begin(), after_.cells().end());
  const bool is_bare =
      std::ranges::all_of(places_, [this](std::size_t place) { return cells_[place].empty(); });
  const std::optional<std::string> key = key_of(second_half);
  first_half_ = key ? take_first_half(*key, is_bare || has_first_halves_) : "";
  if (!fill_from(first_half_) && is_bare && !reading_.is_known(line)) {
    reading_.note(fmt::format("some samples have no {}, since no earlier line was found to give it",
                              before_.names().back()));
  }
  return cells_;
}

// Returns whether that gave a field. It gives none if the two halves contradict each other.
bool RecordPairs::fill_from(std::string_view first_half) {
  if (first_half.empty() || !before_.match(first_half)) return false;
  const std::span<const std::string_view> given = before_.cells();
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string_view own = cells_[places_[i]];
    if (!own.empty() && !given[i].empty() && own != given[i]) return false;
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i].empty()) cells_[places_[i]] = given[i];
  }
  return !std::ranges::all_of(given, &std::string_view::empty);
}

std::string RecordPairs::take_first_half(const std::string& key, bool is_needed) {
  const Excerpt* const excerpt = is_past_opening_ ? reading_.input.excerpt() : nullptr;
  while (is_needed && excerpt != nullptr && excerpt->text_before && waiting_.find(key) == nullptr &&
         waiting_.bytes_looked_back < most_look_back_bytes)
    look_back(*excerpt);
  const std::string* const found = waiting_.find(key);
  std::string record = found != nullptr ? *found : "";
  waiting_.set(key, {});
  return record;
}

// Each look goes further than the last, since most halves lie close together.
void RecordPairs::look_back(const Excerpt& excerpt) {
  waiting_.bytes_looked_back = std::max(waiting_.bytes_looked_back * 4, least_look_back_bytes);
  Input input(reading_.input.name(), open_text(excerpt.text_before(waiting_.bytes_looked_back)));
  input.read_as(reading_.input);
  // A line that is too long was dealt with when it was read.
  input.allow_records_of(limits::document_bytes);
  const RecordPattern whole("--regex", reading_.options.regex, Escapes::none);
  const RecordBounds bounds(reading_.options);
  FirstHalves earlier;
  LineReader lines(input);
  for (std::string record; const std::optional<std::string_view> line = lines.next();) {
    record = *line;
    if (!bounds.has_single_lines()) bounds.complete(record, lines, input);
    if (whole.is_found_in(record)) continue;
    const bool may_be_first = is_first_half(record);
    if (may_be_first && !bounds.has_single_lines()) bounds.extend(record, lines, input);
    const bool is_second = is_second_half(record);
    if (const auto key = may_be_first || is_second ? key_of(record) : std::nullopt)
      earlier.set(*key, is_second ? std::string_view() : record);
  }
  waiting_.add_earlier(earlier);
}

void RecordPairs::finish() {
  if (is_past_opening_)
    reading_.input.excerpt()->first_halves = std::make_shared<FirstHalves>(std::move(waiting_));
}

}  // namespace latdb
