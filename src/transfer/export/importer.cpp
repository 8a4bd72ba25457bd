#include "src/transfer/export/importer.hpp"

#include <algorithm>

#include "ext/values/timestamp.hpp"
#include "src/read/exported/export_reader.hpp"
#include "src/store/marks.hpp"

namespace latdb {

namespace {

// None if one is damaged, since marks must account for all of a source's samples.
std::vector<LogMark> decode_marks(std::string_view text) {
  std::vector<std::string_view> words;
  split_words(text, words);
  std::vector<LogMark> marks;
  for (const std::string_view word : words) {
    std::optional<LogMark> mark = decode_mark(word);
    if (!mark) return {};
    marks.push_back(std::move(*mark));
  }
  return marks;
}

}  // namespace

Ingested Importer::add(Input& input, const std::optional<RaceRound>& round) {
  if (!is_export(input, options_)) return add_file(input, round);
  Ingested all = add_export(input, round);
  require_samples(input.name(), all);
  return all;
}

Ingested Importer::add_export(Input& input, const std::optional<RaceRound>& round) {
  ExportReader reader(input, options_);
  Ingested all;
  std::set<std::string> runs_seen;
  std::optional<SourceId> first_added;
  std::map<SourceId, std::string> runs_of_added;  // As the export calls them.
  std::int64_t duplicates = 0;
  std::set<std::string> notes;
  while (std::optional<ExportReader::Source> source = reader.next_source()) {
    if (round && !runs_seen.empty()) {
      throw Error("{} is an export of several sources, and a round is one execution", input.name());
    }
    if (runs_seen.insert(source->run).second) all.exported_runs.push_back(source->run);
    const bool keeps_name = destination_.run.empty();
    const std::string& name = keeps_name ? source->run : destination_.run;
    database_.execute("SAVEPOINT source");
    Ingested removal;  // Undone with the source, if that is not kept.
    remove_if_replaced(name, removal);
    const bool joins_run = keeps_name && !runs_written_.contains(name) && find_run(database_, name);
    const RunId run = open_run(name, keeps_name ? source->created_at : std::nullopt);
    const StringMap tags_left_out = add_missing_tags(database_, run, source->tags);
    const std::string now = format_timestamp(current_time());
    const SourceId id = add_source(database_, run, source->name, {.ingested_at = now});
    const SampleCounts counts =
        store_samples(input, run, id, [&](Sink& sink) { reader.read_samples(*source, sink); });

    if (round) source->fingerprint = round_fingerprint(source->fingerprint, name, *round);
    all.run = name;
    all.counts.warmup += counts.warmup;
    describe_source(
        database_, id,
        {source->fingerprint, source->format, source->value_field, now, source->context,
         source->plan, source->unknown_statuses, std::nullopt,
         round.value_or(RaceRound{source->race, source->round, source->looks, source->is_duet}),
         source->log, source->fixed_fields, source->removed_before});
    replace_marks(database_, id, decode_marks(source->marks));
    // The sources of one run were told apart where the export was made.
    const auto came_along = [&](SourceId other) {
      const auto added = runs_of_added.find(other);
      return added != runs_of_added.end() && added->second == source->run;
    };
    std::optional<std::int64_t> left;
    try {
      left = leave_out_held(id, source->name, source->is_edited, came_along);
    } catch (const Error& refusal) {
      throw Error("{}: {}", input.name(), refusal.what());
    }
    duplicates += left == 0 ? 1 : 0;
    if (left == 0 || counts.samples == 0) {
      database_.execute("ROLLBACK TO source");
    } else {
      if (left && *left < counts.samples) {
        notes.insert(fmt::format("left out {} of {} that the run holds",
                                 counted(counts.samples - *left, "sample"),
                                 in_quotes(source->name)));
      } else if (!left) {
        runs_of_added[id] = source->run;
      }
      all.counts.series = std::max(all.counts.series, counts.series);
      runs_written_.insert(name);
      if (joins_run) {
        notes.insert(fmt::format("added to the run {} that was already here; --run names another",
                                 in_quotes(name)));
      }
      for (const auto& [key, value] : tags_left_out) {
        if (!destination_.tags.contains(key)) notes.insert(tag_left_out_note(name, key, value));
      }
      first_added = first_added.value_or(id);
      all.replaced_sources += removal.replaced_sources;
      all.replaced_samples += removal.replaced_samples;
      all.counts.samples += left.value_or(counts.samples);
      all.counts.failed += counts.failed;
      all.counts.without_time += counts.without_time;
    }
    database_.execute("RELEASE source");
  }

  all.receipt = std::move(reader.receipt());
  all.receipt.notes.insert(all.receipt.notes.end(), notes.begin(), notes.end());
  all.is_duplicate = !first_added && duplicates > 0;
  all.counts.series =
      std::max(all.counts.series,
               database_
                   .value("SELECT count(DISTINCT series_id) FROM latdb_part WHERE source_id >= ?1",
                          {first_added})
                   .integer());
  if (duplicates > 0) {
    all.receipt.notes.push_back("skipped " + counted(duplicates, "source") + " already stored");
  }
  if (all.exported_runs.size() > 1) {
    all.receipt.notes.push_back(fmt::format(
        "the export holds the runs {}, {}", listed(all.exported_runs),
        destination_.run.empty() ? "which keep their names" : "which --run has made one"));
  }
  return all;
}

}  // namespace latdb
