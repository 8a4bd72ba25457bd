#include "src/store/append/appender.hpp"

#include <fmt/ranges.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <mutex>

#include "src/input/cells/timestamp.hpp"
#include "src/slice/run_field.hpp"
#include "src/store/append/compaction.hpp"
#include "src/store/ingest/source_writer.hpp"
#include "src/store/piece.hpp"
#include "src/store/summaries.hpp"

namespace latdb {

// Takes lots to one source, by the same stages as any ingest.
class Appender::Pipeline {
 public:
  Pipeline(const Appender& appender, SourceId source, const std::string& file)
      : appender_(appender),
        source_(source),
        writer_(appender.database_, appender.run_, source),
        collector_(file, appender.options_, appender.detail_, [this](Batch batch) {
          const std::lock_guard lock(mutex_);
          batches_.push_back(std::move(batch));
        }) {
    // A part has distributions for all its samples or for none, and SQL may have dropped them.
    PartReader reader(appender.database_.tables());
    for (const Row& part : appender.database_.query(
             "SELECT id FROM latdb_part AS part WHERE source_id = ?1 "
             "AND NOT EXISTS (SELECT 1 FROM latdb_distribution WHERE part_id = part.id)",
             {source})) {
      make_pieces_again(appender.database_, reader, part["id"].integer());
    }
  }

  SourceId source() const { return source_; }

  void add(const RecordedSamples& samples) {
    samples.replay(collector_);
    write_batches();
  }

  SampleCounts finish() {
    SampleCounts counts = collector_.finish();
    write_batches();
    compact_source(appender_.database_, source_, writer_.parts(), appender_.detail_);
    return counts;
  }

 private:
  void write_batches() {
    std::unique_lock lock(mutex_);
    std::vector<Batch> ready = std::exchange(batches_, {});
    lock.unlock();
    for (Batch& batch : ready) writer_.write(std::move(batch));
  }

  const Appender& appender_;
  SourceId source_;
  SourceWriter writer_;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  Collector collector_;  // Last, since its thread uses those two.
};

Appender::Appender(Database& database, RunId run, std::string source_name,
                   const ReadOptions& options, Detail detail)
    : database_(database),
      run_(run),
      source_name_(std::move(source_name)),
      options_(options),
      detail_(detail) {}

bool Appender::has_marks() {
  bool found = false;
  for_each_mark(database_, run_, [&](const SourceMark&) { return !(found = true); });
  return found;
}

// A reader is kept while its file has a backlog, and for as long as a stream lasts.
bool Appender::is_still_placed(OpenLog& log) {
  const bool is_stream = log.kind == OpenLog::Kind::stream;
  if (!log.reader) return false;
  LogMark& mark = log.reader->mark();
  if (mark.is_new() || !log.reader->is_past_stored_start()) return false;
  const std::optional<SourceMark> stored = find_mark(database_, run_, mark.id);
  if (stored && stored->mark == mark) {
    marked_source_ = stored->source;
    return true;
  }
  if (is_stream) mark.id = 0;  // Its run was removed.
  return is_stream;
}

void Appender::find_place(OpenLog& log, Appended& appended) {
  LogFile& file = log.file;
  log.reader.reset();
  file.reopen();
  Kinship closest;
  LogMark own;
  for_each_mark(database_, run_, [&](SourceMark& candidate) {
    const Kinship kinship = compare_with_mark(file, candidate.mark);
    if (std::pair(kinship.kind, kinship.offset) > std::pair(closest.kind, closest.offset))
      closest = kinship;
    if (kinship.kind == Kinship::same) {
      marked_source_ = candidate.source;
      own = std::move(candidate.mark);
    }
    return kinship.kind < Kinship::older;
  });
  std::vector<std::string>& notes = appended.added.receipt.notes;
  if (closest.kind == Kinship::older) {
    if (closest.offset > 0)
      notes.emplace_back("the run holds a longer file that begins with these lines");
    return;
  }
  if (closest.kind != Kinship::same && log.kind == OpenLog::Kind::neighbour) return;
  if (closest.kind == Kinship::changed) {
    throw Error(
        "{}: this begins as a file that the run holds, but lines that were read from it have "
        "changed, so the new records cannot be told from the old; use another --run, or --replace",
        file.name());
  }
  StoredStart stored;
  if (closest.kind == Kinship::diverges) {
    stored.bytes = closest.offset;
    notes.push_back(
        fmt::format("it parts from a file that the run holds after {}, and is read from there",
                    counted(static_cast<std::int64_t>(stored.bytes), "byte")));
  } else if (own.is_new()) {
    stored = ingested_start(file);
  }
  if (const std::optional<Overlap> overlap = overlap_with_latest(file, own);
      overlap && overlap->end > stored.bytes) {
    if (overlap->leaves_a_gap) {
      throw Error(
          "{}:{}: the run holds this line, but not all those before it; use another --run, or "
          "--replace",
          file.name(), overlap->lines);
    }
    stored = {overlap->end};
    notes.push_back(fmt::format("it is read after line {}, which the run holds", overlap->lines));
  }
  log.reader.emplace(file, std::move(own), stored);
}

StoredStart Appender::ingested_start(const LogFile& file) {
  if (!whole_files_) whole_files_ = whole_files_of(database_, run_);
  PrefixSearch search(*whole_files_);
  file.read_bytes([&](std::string_view bytes) { return search.add(bytes); });
  const std::optional<PrefixSearch::Found>& found = search.found();
  if (!found) return {};
  marked_source_ = found->id;
  return {
      found->size,
      database_.value("SELECT sum(n_samples) FROM latdb_piece WHERE source_id = ?1", {found->id})
          .integer()};
}

std::optional<Overlap> Appender::overlap_with_latest(LogFile& file, const LogMark& own) {
  constexpr std::size_t most_marks = 16;
  std::vector<LogMark> latest;
  for_each_mark(database_, run_, [&](SourceMark& each) {
    latest.push_back(std::move(each.mark));
    return latest.size() < most_marks;
  });
  return find_overlap(file, own, std::move(latest));
}

SourceId Appender::source_for(const Receipt& receipt) {
  const Rows sources = database_.query(
      "SELECT id, name, format, value_field FROM latdb_source "
      "WHERE id IN (SELECT source_id FROM latdb_mark UNION SELECT ?2) AND run_id = ?1 "
      "ORDER BY id IN (SELECT source_id FROM latdb_mark) DESC, id",
      {run_, marked_source_});
  for (const Row& source : sources) {
    // A table that has lost its header is read through --columns.
    if ((source["format"].text() == receipt.format || receipt.format == "columns") &&
        differ_only_in_unit(Field(source["value_field"].text()), Field(receipt.value_field)))
      return source["id"].integer();
  }

  const std::string name = unused_source_name(database_, run_, source_name_);
  if (!sources.empty()) {
    warnings_.push_back(fmt::format(
        "what is read as {} from the field {} goes to the source {}, and so is another execution "
        "than {}",
        receipt.format, receipt.value_field, in_quotes(name),
        in_quotes(sources.rows.front()["name"].text())));
  }
  for (const std::string& copy : database_.texts(
           "SELECT name FROM latdb_source AS source WHERE run_id = ?1 AND length(fingerprint) > 32 "
           "AND NOT EXISTS (SELECT 1 FROM latdb_mark WHERE source_id = source.id)",
           {run_})) {
    warnings_.push_back(fmt::format(
        "the source {} came from an export, so its records cannot be told from new ones",
        in_quotes(copy)));
  }
  return database_.insert(
      "INSERT INTO latdb_source (run_id, name, ingested_at, format, value_field) "
      "VALUES (?1, ?2, ?3, ?4, ?5)",
      {run_, name, format_timestamp(current_time()), receipt.format, receipt.value_field});
}

// The fingerprint keeps its first part, by which `merge` knows two states of one log.
void Appender::note_growth(SourceId source, const LogMark& mark, const Receipt& receipt) {
  const std::string old =
      database_.value("SELECT fingerprint FROM latdb_source WHERE id = ?1", {source}).text();
  const std::string state =
      fmt::format("{} {} {}", old, mark.offset, fmt::join(mark.tail.lines, " "));
  const XXH128_hash_t hash = XXH3_128bits(state.data(), state.size());
  const std::string first_part =
      old.empty() ? fmt::format("{:016x}{:016x}", hash.high64, hash.low64) : old.substr(0, 32);
  database_.execute(
      "UPDATE latdb_source SET fingerprint = ?2, size = NULL, plan = json_patch(plan, ?3), "
      "  unknown_statuses = (SELECT json_group_object(key, n) FROM ("
      "    SELECT key, sum(value) AS n FROM (SELECT key, value FROM json_each(unknown_statuses) "
      "      UNION ALL SELECT key, value FROM json_each(?4)) GROUP BY key ORDER BY n DESC LIMIT "
      "101)) "
      "WHERE id = ?1",
      {source, fmt::format("{}-{:016x}", first_part, hash.low64), stored_plan(receipt.plans),
       json_counts(receipt.unknown_statuses)});
}

// New lines, which may all be junk, have no say in the format of a file that has given records.
ReadOptions Appender::options_for_file() const {
  ReadOptions options = options_;
  if (marked_source_ && options.from.empty() && options.regex.empty() && options.columns.empty()) {
    options.from =
        database_.value("SELECT format FROM latdb_source WHERE id = ?1", {marked_source_}).text();
  }
  return options;
}

void Appender::add(OpenLog& log, Clock::time_point deadline, Appended& appended,
                   const Watcher& watch) {
  marked_source_.reset();
  if (!is_still_placed(log)) find_place(log, appended);
  if (!log.reader) return;
  LogReader& reader = *log.reader;
  if (log.kind == OpenLog::Kind::stream) reader.take_for_stream();
  std::optional<Pipeline> pipeline;
  const auto end_pipeline = [&] {
    if (pipeline) appended.added.counts.add(pipeline->finish());
    pipeline.reset();
  };
  try {
    while (const std::unique_ptr<LogReader::Lot> lot = reader.read(options_for_file())) {
      appended.added.receipt.add(lot->receipt);
      if (!reader.is_past_stored_start()) continue;
      const SourceId source = source_for(lot->receipt);
      store_mark(database_, *(marked_source_ = source), reader.mark());
      if (!lot->samples.entries().empty()) {
        if (pipeline && pipeline->source() != source) end_pipeline();
        if (!pipeline) pipeline.emplace(*this, source, log.file.name());
        pipeline->add(lot->samples);
        note_growth(source, reader.mark(), lot->receipt);
        if (watch) watch(lot->samples);
      }
      if (!(appended.is_at_end = Clock::now() < deadline)) break;
    }
  } catch (const UnreadableLog&) {
    end_pipeline();
    if (log.kind != OpenLog::Kind::stream || log.file.archive_bytes()) log.reader.reset();
    throw;
  }
  end_pipeline();
  if (!appended.is_at_end) return;
  appended.waiting_line = reader.waiting_line();
  if (marked_source_ && reader.mark().id != 0 && log.file.archive_bytes()) {
    reader.mark().archive_bytes = log.file.archive_bytes();
    store_mark(database_, *marked_source_, reader.mark());
  }
}

std::vector<std::string> Appender::finish() {
  add_summaries(database_, run_);
  return std::move(warnings_);
}

}  // namespace latdb
