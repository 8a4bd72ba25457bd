#include "src/read/chunks/read_ahead.hpp"

#include "ext/base/workers.hpp"

namespace latdb {

void ReadAhead::learn(std::span<const std::string> paths, const Fields& fields,
                      const std::shared_ptr<const Plan>& plan) {
  constexpr std::size_t most_shapes = 32;
  constexpr std::size_t most_columns = 1000;
  if (shapes_.size() == most_shapes || fields.size() > most_columns ||
      std::ranges::count(shapes_, plan, &KnownShape::plan) > 0 || !ColumnBuilder::can_follow(*plan))
    return;
  KnownShape& shape = shapes_.emplace_back(KnownShape{{paths.begin(), paths.end()}, {}, plan});
  for (const Field& field : std::span(fields).last(paths.size())) {
    if (field.is_declared()) shape.declared.push_back(field.declared);
  }
}

void ReadAhead::forget() {
  chunks_.clear();
  idle_parsers_.clear();
  shapes_.clear();
  chunk_bytes_ = least_chunk_bytes;
  next_offset_ = next_record_ = bytes_taken_ = 0;
}

void ReadAhead::drop_passed_chunks() {
  const std::uint64_t offset = reading_.input.offset();
  while (!chunks_.empty() && chunks_.front().offset + chunks_.front().text.size() <= offset) {
    Chunk& passed = chunks_.front();
    if (passed.parsing.valid()) passed.parsing.get();
    if (bytes_taken_ * 4 >= passed.text.size()) {
      chunk_bytes_ = std::min(chunk_bytes_ * 2, limits::mebibyte);
      pause_bytes_ = 0;
    } else if (passed.text.size() * 2 >= least_chunk_bytes) {
      chunk_bytes_ = least_chunk_bytes;
      pause_bytes_ = std::min(pause_bytes_ * 2 + least_chunk_bytes, limits::mebibyte);
    }
    idle_parsers_.push_back(std::move(passed.parser));
    chunks_.pop_front();
    next_record_ = bytes_taken_ = 0;
    if (!chunks_.empty() || pause_bytes_ == 0) continue;
    next_offset_ = offset + pause_bytes_;
    is_within_line_ = true;
  }
}

void ReadAhead::start_chunks(const SampleBuilder::Told& told) {
  Input& input = reading_.input;
  if (next_offset_ <= input.offset()) {
    next_offset_ = input.offset();
    is_within_line_ = false;
  }
  const std::size_t most_bytes = std::min(chunk_bytes_, reading_.options.chunk_bytes);
  const bool is_worth_threads = most_bytes * 8 >= reading_.options.chunk_bytes;
  const std::size_t wanted = is_worth_threads && thread_count() > 1 ? thread_count() + 2 : 1;
  while (chunks_.size() < wanted && next_offset_ - input.offset() <= wanted * limits::mebibyte) {
    Input::Ahead text = input.peek(next_offset_);
    if (text.empty()) return;
    // A line that is longer than a chunk, or that lies in two of the input's buffers, is left out.
    const std::size_t first_end = text.find('\n');
    if (is_within_line_ || first_end >= limits::mebibyte) {
      is_within_line_ = first_end == std::string_view::npos;
      next_offset_ += is_within_line_ ? text.size() : first_end + 1;
      continue;
    }
    text.remove_suffix(text.size() - text.rfind('\n', std::max(most_bytes, first_end)) - 1);
    start_chunk(std::move(text), told);
    Chunk& chunk = chunks_.back();
    chunk.parsing =
        std::async(wanted > 1 ? std::launch::async : std::launch::deferred, &ChunkParser::parse,
                   chunk.parser.get(), std::string_view(chunk.text), chunk.offset);
  }
}

void ReadAhead::start_chunk(Input::Ahead text, const SampleBuilder::Told& told) {
  if (idle_parsers_.empty())
    idle_parsers_.push_back(std::make_unique<ChunkParser>(reading_, make_scanner_()));
  idle_parsers_.back()->catch_up(shapes_, told, reading_.input.envelopes());
  const std::uint64_t offset = std::exchange(next_offset_, next_offset_ + text.size());
  chunks_.push_back({offset, std::move(text), std::move(idle_parsers_.back())});
  idle_parsers_.pop_back();
}

ReadAhead::Taken ReadAhead::take(const SampleBuilder::Told& told) {
  Input& input = reading_.input;
  if (shapes_.empty() || reading_.options.chunk_bytes == 0) return {};
  drop_passed_chunks();
  start_chunks(told);
  if (chunks_.empty() || chunks_.front().offset > input.offset() || input.window().empty())
    return {};
  Chunk& first_chunk = chunks_.front();
  if (first_chunk.parsing.valid()) first_chunk.parsing.get();
  ParsedChunk& chunk = first_chunk.parser->chunk();
  const std::span<const ParsedChunk::Record> records = chunk.records;

  const std::uint64_t start = input.offset() - first_chunk.offset;
  while (next_record_ < records.size() && records[next_record_].start < start) ++next_record_;
  const auto is_parsed_at = [&](std::size_t index, std::uint64_t place) {
    return index < records.size() && records[index].start == place &&
           records[index].meaning != Meanings::none;
  };
  if (!is_parsed_at(next_record_, start)) return {};
  const std::size_t first = next_record_;
  Taken taken;
  for (; is_parsed_at(next_record_ + 1, records[next_record_].end); ++next_record_)
    taken.lines += records[next_record_].lines;
  if (next_record_ == first) return {};
  taken.records = static_cast<std::int64_t>(next_record_ - first);
  store(chunk, first, next_record_);
  input.consume(records[next_record_].start - start);
  bytes_taken_ += records[next_record_].start - start;
  return taken;
}

void ReadAhead::store(ParsedChunk& chunk, std::size_t first, std::size_t end) {
  Sink& sink = reading_.sink;
  series_.resize(end - first);
  for (std::size_t row = first; row < end; ++row) {
    Meaning& meaning = chunk.meanings[chunk.records[row].meaning];
    series_[row - first] =
        meaning.series ? *meaning.series
                       : meaning.series.emplace(sink.series(
                             {meaning.name, meaning.seq_len, meaning.labels, meaning.kind}));
    for (const std::string& status : meaning.unknown_statuses)
      reading_.receipt.count_unknown_status(status, 1);
  }
  sink.add_rows(series_, chunk.samples, consecutive_rows(first, end));
}

}  // namespace latdb
