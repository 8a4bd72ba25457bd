#include "src/read/chunks/chunk_parser.hpp"

namespace latdb {

ChunkParser::ChunkParser(const Reading& reading, std::unique_ptr<RecordScanner> scanner)
    : options_(reading.options),
      scanner_(std::move(scanner)),
      builder_(reading.options, reading.input.excerpt() != nullptr) {}

void ChunkParser::catch_up(std::span<const KnownShape> shapes, const SampleBuilder::Told& told,
                           const EnvelopeList& envelopes) {
  envelopes_ = envelopes;
  envelope_.resize(envelopes.width());
  builder_.told = told;
  for (const KnownShape& known : shapes.subspan(shapes_.size()))
    shapes_.push_back({known, {known.plan, options_, builder_, chunk_}});
}

inline void ChunkParser::add_record(const char* start, const char* end, std::uint32_t lines,
                                    ColumnBuilder& columns, Outcome outcome) {
  chunk_.records.push_back({static_cast<std::uint32_t>(start - text_.data()),
                            static_cast<std::uint32_t>(end - text_.data()), lines});
  if (!envelope_.empty()) {
    envelopes_.find_offset(offset_ + chunk_.records.back().start, envelope_);
    columns.set_envelope(envelope_);
  }
  columns.add(outcome);
}

// These two return where the next record starts. This one returns null if no pattern fits.
inline const char* ChunkParser::split_by_pattern(const char* start) {
  for (Pattern& pattern : patterns_) {
    ColumnBuilder& columns = *pattern.columns;
    const char* const end = pattern.line.split(start, columns.next_cells(), ColumnBuilder::stride);
    if (end == nullptr) continue;
    add_record(start, end, 1, columns, Outcome::success);
    if (&pattern != patterns_.data()) std::swap(pattern, patterns_.front());
    return end;
  }
  return nullptr;
}

const char* ChunkParser::scan(std::string_view text) {
  const char* const start = text.data();
  Shape* const shape = scanner_->scan(text, record_) ? shape_of_record() : nullptr;
  if (shape == nullptr || record_.outcome == Outcome::undone) return text.data();
  RawCell* raw = shape->columns.next_cells();
  for (std::size_t i = 0; i < record_.cells.size(); ++i)
    raw[i * ColumnBuilder::stride] = lasting(record_.cells[i]);
  add_record(start, text.data(), record_.lines, shape->columns, record_.outcome);

  // Learning from every line would slow a file in which no two lines are alike.
  if (scans_until_lesson_-- > 0) return text.data();
  scans_until_lesson_ = 64;
  const std::string_view line(start, text.data() - 1);
  const Plan& plan = shape->columns.plan();
  if (auto learned =
          LinePattern::learn(scanner_->syntax(), line, scanner_->locate_cells(line), record_.cells,
                             plan.wall_column.value_or(0) - plan.fixed_columns)) {
    constexpr std::size_t most_patterns = 6;
    if (patterns_.size() == most_patterns) patterns_.pop_back();
    patterns_.push_back({std::move(*learned), &shape->columns});
  }
  return text.data();
}

ChunkParser::Shape* ChunkParser::shape_of_record() {
  const auto fits = [this](const Shape& shape) {
    return std::ranges::equal(shape.known.paths, record_.paths) &&
           shape.known.declared == record_.declared;
  };
  if (last_shape_ != nullptr && fits(*last_shape_)) return last_shape_;
  const auto found = std::ranges::find_if(shapes_, fits);
  return found == shapes_.end() ? nullptr : last_shape_ = &*found;
}

// A scanner's own buffers are overwritten by its next record.
inline RawCell ChunkParser::lasting(const Cell& cell) {
  const auto copy_of = [&](std::string_view text) {
    char* const copy = static_cast<char*>(copied_cells_.allocate(text.size() + 8, 1));
    std::memset(copy_text(text, copy), 0, 8);
    return RawCell{copy, static_cast<std::uint32_t>(text.size()), cell.kind};
  };
  const std::string_view text = cell.text;
  if (text.empty())
    return cell.kind == Cell::Kind::number ? copy_of(cell.as_text()) : RawCell{"", 0, cell.kind};
  const bool is_in_chunk = std::less_equal<>()(text_.data(), text.data()) &&
                           std::less<>()(text.data(), text_.data() + text_.size());
  return is_in_chunk ? RawCell{text.data(), static_cast<std::uint32_t>(text.size()), cell.kind}
                     : copy_of(text);
}

void ChunkParser::parse(std::string_view text, std::uint64_t offset) {
  offset_ = offset;
  text_ = text;
  chunk_.records.clear();
  chunk_.samples.clear();
  if (chunk_.meanings.are_many() || std::ranges::any_of(shapes_, [](const Shape& shape) {
        return shape.columns.remembers_much();
      })) {
    chunk_.meanings = {};
    for (Shape& shape : shapes_) shape.columns.forget_meanings();
  }
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const next = split_by_pattern(at);
    at = next != nullptr ? next : scan({at, end});
  }
  finish_chunk();
}

void ChunkParser::finish_chunk() {
  for (Shape& shape : shapes_) shape.columns.end_chunk();
  copied_cells_.release();
  Columns& samples = chunk_.samples;
  samples.row_count = chunk_.records.size();
  samples.pad();
  std::ranges::sort(chunk_.extra_texts, {}, &std::pair<std::uint32_t, std::string>::first);
  for (const auto& [row, text] : chunk_.extra_texts) {
    samples.extra.pad_to(row);
    samples.extra.push(text);
  }
  chunk_.extra_texts.clear();
}

}  // namespace latdb
