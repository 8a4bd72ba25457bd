// A whole file may repeat what its run holds: it has grown since it was stored, or is cut from a
// log.

#include <unistd.h>

#include "src/read/input/text_decoder.hpp"
#include "src/store/admission/admission.hpp"
#include "src/store/append/appender.hpp"
#include "src/store/maintain/old_samples.hpp"

namespace latdb {
namespace {

bool begins_distinctively(std::string_view text) {
  std::vector<std::uint32_t> hashes;
  RawLines lines(open_memory(text), 0);
  while (const auto line = hashes.size() < Landmark::most_lines ? lines.next() : std::nullopt)
    hashes.push_back(hash_of_line(*line));
  return are_distinctive(hashes);
}

}  // namespace

std::optional<RunId> Ingester::earlier_run(const std::string& file) {
  if (!destination_.run.empty()) {
    if (destination_.replace && !runs_written_.contains(destination_.run)) return std::nullopt;
    return find_run(database_, destination_.run);
  }
  std::optional<RunId> latest;
  first_unused(run_name_for(file), [&](const std::string& name) {
    const std::optional<RunId> run =
        destination_.replace ? std::nullopt : find_run(database_, name);
    if (run && !runs_written_.contains(name)) latest = run;
    return run.has_value();
  });
  return latest;
}

std::optional<Ingested> Ingester::add_to_log(Input& input, RunId run) {
  if (latest_marks(database_, run, 1).empty() ||
      TextDecoder::is_wide(input.first_bytes(), options_.encoding))
    return std::nullopt;
  const std::string description = temporary_file_name("a copy of " + input.name());
  OpenLog log(open_temporary_file(description), input.name());
  const Descriptor& copy = log.file.descriptor();
  copy.write_fully(input.first_bytes(), description);
  if (source_name_for(input.name()) == "stdin") {
    log.kind = OpenLog::Kind::stream;
    log.live_path = path_of_pipes;
  } else {
    log.live_path = live_path_of(input.name());
    if (log.live_path != absolute_path(input.name())) log.kind = OpenLog::Kind::rotated;
  }
  log.is_finished = true;
  const NamedLogs logs;
  Appender appender(database_, run, logs, options_, detail_);
  if (!appender.mark_of(log)) return std::nullopt;
  if (options_.warmup > 0)
    throw Error("{} goes on from an appended log, so --warmup does not apply", input.name());

  lseek(copy.get(), 0, SEEK_SET);
  input.tap([&](std::string_view bytes) { copy.write_fully(bytes, description); });
  input.fingerprint();
  Appended appended;
  appender.add(log, Appender::Clock::time_point::max(), appended);
  appended.add_notes();
  Ingested& result = appended.added;
  result.receipt.notes.emplace_back("it goes on from an appended log, so only the rest was added");
  std::ranges::move(appender.finish(), std::back_inserter(result.receipt.notes));
  result.run = name_of_run(database_, run);
  open_run(result.run, std::nullopt);
  runs_written_.insert(result.run);
  return std::move(result);
}

bool Ingester::is_rival(SourceId source, const std::string& file) const {
  const auto written = files_written_.find(source);
  return written != files_written_.end() &&
         absolute_path(written->second).parent_path() != absolute_path(file).parent_path();
}

bool Ingester::replace_start(const Input& input, SourceId source,
                             const PrefixSearch::Found& earlier, Ingested& result) {
  const std::string fingerprint =
      database_.value("SELECT fingerprint FROM latdb_source WHERE id = ?1", {earlier.id}).text();
  if (fingerprint.size() != 32 || is_rival(earlier.id, input.name())) return false;
  StoredSource old(database_, earlier.id);
  const RunId run = StoredSource(database_, source).run();
  const bool is_dated = old.is_dated();
  const bool is_telling = (result.counts.profile || old.samples() >= 3) &&
                          begins_distinctively(input.first_bytes().substr(0, earlier.size));
  // Without --run a file is a run of its own, unless it is plainly the log of an earlier one.
  if (old.run() == run ? !is_dated && !is_telling
                       : !is_dated || sources_of(database_, old.run()).size() > 1)
    return false;

  const Row counts = database_
                         .query(
                             "SELECT sum(n_samples), sum(n_failed), sum(n_samples - n) "
                             "FROM latdb_piece WHERE source_id = ?1",
                             {earlier.id})
                         .rows.at(0);
  remove_source(database_, earlier.id);
  if (old.run() != run) {
    for (const char* const table : {"latdb_series", "latdb_source"})
      database_.execute(fmt::format("UPDATE {} SET run_id = ?2 WHERE run_id = ?1", table),
                        {run, old.run()});
    remove_run(database_, run);
    open_run(result.run = name_of_run(database_, old.run()), std::nullopt);
  }
  database_.execute("UPDATE latdb_source SET name = ?2 WHERE id = ?1", {source, old.name()});
  if (const std::optional<double> until = old.state().facts.removed_before)
    result.counts.samples -= remove_old_samples(database_, old.run(), *until, source);
  result.counts.samples -= counts.at(0).integer();
  result.counts.failed -= counts.at(1).integer();
  result.counts.without_time -= counts.at(2).integer();
  result.receipt.notes.push_back(fmt::format(
      "it begins with the source {}, so only the rest was added to that", in_quotes(old.name())));
  return true;
}

std::optional<std::int64_t> Ingester::leave_out_held(
    SourceId source, const std::string& name, bool is_edited,
    const std::function<bool(SourceId)>& is_apart) {
  StoredSource incoming(database_, source);
  incoming.rename(name);
  const Arrival arrival{incoming, database_, incoming.run(),
                        [&](SourceId other) {
                          return other == source || detail_ == Detail::distributions ||
                                 is_apart(other);
                        },
                        is_edited};
  const Admission admission = admit(arrival);
  if (admission.kind == Admission::Kind::separate) return std::nullopt;
  if (admission.kind == Admission::Kind::extends) add_new_samples(arrival, admission);
  remove_source(database_, source);
  return admission.added;
}

}  // namespace latdb
