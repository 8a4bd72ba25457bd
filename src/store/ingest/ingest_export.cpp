// An export is taken in as merge takes a database: its runs keep their names and sources.

#include <algorithm>

#include "src/export/export_reader.hpp"
#include "src/input/cells/timestamp.hpp"
#include "src/store/ingest/ingest.hpp"
#include "src/store/rounds.hpp"

namespace latdb {

Ingested Ingester::add_export(Input& input, const std::optional<RaceRound>& round) {
  ExportReader reader(input, options_);
  Ingested all;
  std::set<std::string> runs_seen;
  std::optional<SourceId> first_added;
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
    const SourceId id = add_source(run, source->name);
    const SampleCounts counts =
        store_samples(input, run, id, [&](Sink& sink) { reader.read_samples(*source, sink); });

    if (round) source->fingerprint = round_fingerprint(source->fingerprint, name, *round);
    all.run = name;
    all.counts.warmup += counts.warmup;
    const bool is_duplicate = run_has_source(database_, run, source->fingerprint);
    duplicates += is_duplicate ? 1 : 0;
    if (is_duplicate || counts.samples == 0) {
      database_.execute("ROLLBACK TO source");
    } else {
      describe_source(database_, id,
                      {source->fingerprint, source->format, source->value_field, source->context,
                       source->plan, source->unknown_statuses});
      if (round || !source->race.empty())
        set_round(database_, id,
                  round.value_or(RaceRound{source->race, source->round, source->looks}));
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
      all.counts.samples += counts.samples;
      all.counts.failed += counts.failed;
      all.counts.without_time += counts.without_time;
    }
    database_.execute("RELEASE source");
  }

  all.receipt = std::move(reader.receipt());
  all.receipt.notes.insert(all.receipt.notes.end(), notes.begin(), notes.end());
  all.is_duplicate = !first_added && duplicates > 0;
  all.counts.series =
      database_
          .value("SELECT count(DISTINCT series_id) FROM latdb_part WHERE source_id >= ?1",
                 {first_added})
          .integer();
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
