#include "src/store/ingest/ingest.hpp"

#include <unistd.h>

#include <future>
#include <tuple>

#include "ext/values/timestamp.hpp"
#include "src/read/format.hpp"
#include "src/store/admission/source_state.hpp"
#include "src/store/append/log_names.hpp"
#include "src/store/ingest/parcel_queue.hpp"
#include "src/store/ingest/source_writer.hpp"
#include "src/store/mixtures.hpp"
#include "src/store/routes.hpp"
#include "src/store/summaries.hpp"

namespace latdb {

// Process substitution gives names such as /dev/fd/63.
std::string source_name_for(const std::string& path) {
  if (path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/")) return "stdin";
  const std::string inner = path.substr(0, path.find_last_not_of('/') + 1);  // A folder may end so.
  return inner.substr(inner.rfind('/') + 1);
}

std::string run_name_for(const std::string& path) {
  const std::string name = without_compression(source_name_for(path));
  const std::size_t dot = name.rfind('.');
  return dot == 0 ? name : name.substr(0, dot);
}

KnownFiles whole_files_of(Database& database, RunId run, const ReadOptions& options) {
  KnownFiles files;
  database.for_each(
      "SELECT id, fingerprint, size FROM latdb_source "
      "WHERE run_id = ?1 AND race IS NULL AND fixed_fields = ?2",
      {run, stored_fixed_fields(options)}, [&](std::span<const Value> row) {
        files.add(row[0].integer(), row[1].text(),
                  row[2].is_null() ? std::nullopt
                                   : std::optional(static_cast<std::uint64_t>(row[2].integer())));
      });
  return files;
}

void require_samples(const std::string& file, const Ingested& result) {
  if (result.counts.samples > 0 || result.counts.profile || result.is_duplicate) return;
  if (result.counts.warmup > 0) {
    throw Error("{}: no samples: --warmup left out all {}", file,
                with_commas(result.counts.warmup));
  }
  throw Error("{}", why_no_records(file, result.receipt));
}

Ingester::Ingester(Database& database, Destination destination, const ReadOptions& options,
                   Detail detail)
    : database_(database),
      destination_(std::move(destination)),
      options_(options),
      detail_(detail) {}

Ingested Ingester::add_file(Input& input, const std::optional<RaceRound>& round) {
  const std::optional<RunId> earlier = round ? std::nullopt : earlier_run(input.name());
  if (std::optional<Ingested> appended = earlier ? add_to_log(input, *earlier) : std::nullopt)
    return std::move(*appended);
  std::shared_ptr<PrefixSearch> search;
  if (earlier) {
    if (!whole_files_.contains(*earlier))
      whole_files_[*earlier] = whole_files_of(database_, *earlier, options_);
    search = std::make_shared<PrefixSearch>(whole_files_[*earlier]);
    input.tap([search](std::string_view bytes) { search->add(bytes); });
  }

  // Whether the bytes are new is known only once they have all been read.
  database_.execute("SAVEPOINT file");
  Ingested result;
  const RunId run = prepare_run(input.name(), result);
  const std::string name = source_name_for(input.name());
  const std::string now = format_timestamp(current_time());
  const SourceId source = add_source(database_, run, name, {.ingested_at = now});
  Routes routes = load_routes(database_);
  result.counts = store_samples(input, run, source, [&](Sink& sink) {
    read_input(input, options_, sink, result.receipt, &routes);
  });
  require_samples(input.name(), result);

  const std::string fingerprint =
      round ? round_fingerprint(input.fingerprint(), result.run, *round) : input.fingerprint();
  if (find_duplicate(fingerprint, run, result)) {
    database_.execute("ROLLBACK TO file");
    database_.execute("RELEASE file");
    return result;
  }
  store_routes(database_, routes);
  const Receipt& receipt = result.receipt;
  describe_source(
      database_, source,
      {fingerprint, receipt.format, receipt.value_field, now, json_object(receipt.context),
       stored_plan(receipt.plans), json_counts(receipt.unknown_statuses), input.content_bytes(),
       round.value_or(RaceRound()), std::nullopt, stored_fixed_fields(options_)});
  const std::int64_t in_file = result.counts.samples;
  const bool has_replaced =
      search && search->found() && replace_start(input, source, *search->found(), result);
  const auto is_apart = [&](SourceId other) { return is_rival(other, input.name()); };
  if (const std::optional<std::int64_t> left =
          earlier == run ? leave_out_held(source, name, false, is_apart) : std::nullopt) {
    result.receipt.notes.push_back("left out " + counted(in_file - *left, "sample") +
                                   " that the run holds; the other counts include them");
    result.counts.samples = std::max<std::int64_t>(result.counts.samples - (in_file - *left), 0);
    whole_files_.clear();
  } else {
    if (earlier == run || has_replaced)
      whole_files_[*earlier].add(source, fingerprint, input.content_bytes());
    files_written_[source] = input.name();
  }
  runs_written_.insert(result.run);
  database_.execute("RELEASE file");
  return result;
}

void Ingester::finish() {
  for (const std::string& run : runs_written_)
    add_summaries(database_, find_run(database_, run).value_or(0));
}

std::vector<std::string> Ingester::warnings() {
  std::vector<std::string> all;
  for (const std::string& run : runs_written_) {
    all.insert(all.end(), retagged_[run].begin(), retagged_[run].end());
    std::ranges::move(mixture_warnings(database_, run), std::back_inserter(all));
  }
  return all;
}

RunId Ingester::prepare_run(const std::string& file, Ingested& result) {
  result.run = destination_.run.empty() ? run_name_for(file) : destination_.run;
  remove_if_replaced(result.run, result);
  if (destination_.run.empty()) result.run = unused_run_name(database_, result.run);
  return open_run(result.run, std::nullopt);
}

void Ingester::remove_if_replaced(const std::string& run, Ingested& result) {
  if (!destination_.replace || runs_written_.contains(run)) return;
  for (const Row& old :
       database_.query("SELECT sources, samples FROM runs WHERE name = ?1", {run})) {
    result.replaced_sources += old["sources"].integer();
    result.replaced_samples += old["samples"].integer();
    remove_run(database_, find_run(database_, run).value_or(0));
  }
}

RunId Ingester::open_run(const std::string& name, std::optional<double> time_if_new) {
  const std::string time =
      format_timestamp(destination_.at.value_or(time_if_new.value_or(current_time())));
  const RunId id = find_or_create_run(database_, name, time);
  if (destination_.at) {
    database_.execute("UPDATE latdb_run SET created_at = ?2 WHERE id = ?1", {id, time});
  }
  for (const auto& [key, value] : tags_of(database_, id)) {
    const auto given = destination_.tags.find(key);
    if (given == destination_.tags.end() || given->second == value) continue;
    retagged_[name].insert(fmt::format(
        "run {} was tagged {} and is now tagged {}, with its earlier sources; "
        "give --run another name to keep them apart",
        in_quotes(name), in_quotes(key + '=' + value), in_quotes(key + '=' + given->second)));
  }
  tag_run(database_, id, destination_.tags);
  return id;
}

// Other threads parse, group and sort while this one writes.
SampleCounts Ingester::store_samples(const Input& input, RunId run, SourceId source,
                                     const std::function<void(Sink&)>& read) {
  ParcelQueue queue;
  const auto close = [](ParcelQueue* open_queue) { open_queue->close(); };
  using Closer = std::unique_ptr<ParcelQueue, decltype(close)>;

  std::future<SampleCounts> reader = std::async(std::launch::async, [&] {
    const Closer closer(&queue, close);
    // The writer is the slowest stage, so where cores are few it goes first. On Linux this applies
    // to the calling thread and those that it starts.
    if (detail_ == Detail::samples) std::ignore = nice(5);
    Collector collector(input.name(), options_, detail_, [&](Parcel parcel) {
      if (!queue.push(std::move(parcel))) throw Error("the writer has stopped");
    });
    read(collector);
    return collector.finish();
  });
  // If writing fails, this stops the reader before `reader` waits for it.
  const Closer closer(&queue, close);
  SourceWriter writer(database_, run, source);
  while (std::optional<Parcel> parcel = queue.pop()) writer.write(std::move(*parcel));
  return reader.get();
}

std::string Ingester::round_fingerprint(const std::string& of_file, const std::string& run,
                                        const RaceRound& round) {
  return fingerprint_of(fmt::format("{} {} {} {}", of_file, round.race, round.round, run));
}

bool Ingester::find_duplicate(const std::string& fingerprint, RunId run, Ingested& result) {
  const bool in_any_run = destination_.run.empty() && !destination_.replace;
  for (const Row& holder :
       database_.query("SELECT source.id, run.name FROM latdb_source AS source "
                       "CROSS JOIN latdb_run AS run ON run.id = run_id "
                       "WHERE fingerprint = ?1 AND (?2 OR run_id = ?3) "
                       "AND fixed_fields = ?4 LIMIT 1",
                       {fingerprint, in_any_run, run, stored_fixed_fields(options_)})) {
    result.is_duplicate = true;
    result.run = holder["name"].text();
    const auto twin = files_written_.find(holder["id"].integer());
    if (twin != files_written_.end()) result.twin = twin->second;
  }
  return result.is_duplicate;
}

}  // namespace latdb
