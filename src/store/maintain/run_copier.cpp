#include "src/store/maintain/run_copier.hpp"

#include "src/slice/distant_runs.hpp"
#include "src/store/acceptances.hpp"
#include "src/store/blocks.hpp"
#include "src/store/ingest/source_writer.hpp"
#include "src/store/marks.hpp"
#include "src/store/piece.hpp"
#include "src/store/profiles.hpp"
#include "src/store/rounds.hpp"

namespace latdb {

namespace {

// Returns how many samples the part has. They stay packed or rows, and keep their blocks.
std::int64_t copy_part(PartReader& reader, std::int64_t part, SourceWriter& writer, Database& to,
                       std::int64_t to_part) {
  std::int64_t total = 0;
  for (const Stretch& stretch : reader.every_stretch(part)) {
    StoredBlock block = stretch.is_block() ? reader.stored_block(stretch) : StoredBlock();
    const std::int64_t first_id = writer.take_ids(0);
    if (stretch.is_packed()) {
      writer.take_ids(Block(block).total());
    } else {
      reader.read_rows(stretch, [&](Samples rows) { writer.add_rows(to_part, std::move(rows)); });
    }
    const std::int64_t count = writer.take_ids(0) - first_id;
    total += count;
    if (!stretch.is_block() || count != block.size) continue;
    block.first_id = first_id;
    block.last_id = first_id + count - 1;
    block.ids.clear();
    insert_block(to, to_part, std::move(block));
  }
  return total;
}

// `to_parts` gives each part's id in `to`. Returns how many samples each has.
std::map<std::int64_t, std::int64_t> copy_distant_parts(
    DistantRuns& distant, SourceId source, SourceWriter& writer, Database& to,
    const std::map<std::int64_t, std::int64_t>& to_parts) {
  std::map<std::int64_t, std::int64_t> totals;
  distant.read(source, [&](std::int64_t part, Samples samples) {
    std::int64_t& total = totals[part];
    const bool is_packed = total < distant.counts(part).packed;
    const std::int64_t first_id = writer.take_ids(0);
    if (is_packed) {
      for (std::size_t row = 0; row < samples.size(); ++row)
        samples.ids[row] = writer.take_ids(samples.count(row));
      insert_block(to, to_parts.at(part), encode_block(std::move(samples), BlockUse::packed));
    } else {
      writer.add_rows(to_parts.at(part), std::move(samples));
    }
    total += writer.take_ids(0) - first_id;
  });
  std::vector<std::int64_t> added;
  added.reserve(to_parts.size());
  for (const auto& [from_part, to_part] : to_parts) added.push_back(to_part);
  cache_blocks(to, added);
  return totals;
}

}  // namespace

void RunCopier::note_differences(const std::string& run, const Row& source, const Row& held,
                                 Result& result) {
  const auto samples_in = [](Database& database, const Row& of) {
    return database.value("SELECT sum(n_samples) FROM latdb_piece WHERE source_id = ?1", {of["id"]})
        .integer();
  };
  const std::int64_t here = samples_in(to_, held);
  const std::int64_t there = samples_in(from_, source);
  if (read_differently(source["plan"], held["plan"]) &&
      mark_rows(to_, held["id"].integer()).empty()) {
    result.notes.push_back(other_reading_note(run, held["name"].text()));
  } else if (here < there) {
    result.notes.push_back(fmt::format(
        "run {} keeps only its {} of the {} of {}; to take them all, remove the run first",
        in_quotes(run), with_commas(here), counted(there, "sample"),
        in_quotes(held["name"].text())));
  }
}

std::optional<Parameters> RunCopier::make_room(const std::string& run, const Row& source,
                                               Result& result) {
  const RunId to_run = find_run(to_, run).value_or(0);
  const SourceId id = source["id"].integer();
  const SourceState state = SourceState::of(from_, id);
  const Rows same =
      to_.query("SELECT id, name, plan FROM latdb_source WHERE fingerprint = ?1 AND +run_id = ?2",
                {state.fingerprint, to_run});
  if (!same.empty()) {
    if (!state.fingerprint.empty()) note_differences(run, source, same.rows.front(), result);
    return std::nullopt;
  }
  for (const Row& held : to_.query(
           "SELECT id, name, plan FROM latdb_source WHERE fingerprint BETWEEN ?1 AND ?1 || '.' "
           "AND +run_id = ?2",
           {state.kin(), to_run})) {
    const SourceId held_id = held["id"].integer();
    const SourceState::Relation relation = state.relation_to(SourceState::of(to_, held_id));
    if (relation == SourceState::Relation::unrelated) continue;
    if (relation != SourceState::Relation::later) {
      note_differences(run, source, held, result);
      return std::nullopt;
    }
    const double start = RunContents(from_.tables(), run).time_range(id).first;
    if (RunContents(to_.tables(), run).time_range(held_id).first < start) {
      result.notes.push_back(fmt::format(
          "the later state of {} is left out, since it has lost the oldest samples of the one in "
          "run {}; to take it, first remove those with latdb rm --until",
          in_quotes(held["name"].text()), in_quotes(run)));
      return std::nullopt;
    }
    remove_source(to_, held_id);
    return Parameters{held["id"], held["name"]};
  }
  return Parameters{{}, unused_source_name(to_, to_run, source["name"].text())};
}

RunCopier::Result RunCopier::copy(const std::string& name) {
  fetch_runs(from_.tables(), {&name, 1}, DistantRuns::Need::profiles);
  const Row run = from_.query("SELECT * FROM latdb_run WHERE name = ?1", {name}).rows.at(0);
  const RunId to_run = find_or_create_run(to_, name, run["created_at"].text());
  Result result;
  for (const auto& [key, value] :
       add_missing_tags(to_, to_run, tags_of(from_, run["id"].integer())))
    result.notes.push_back(tag_left_out_note(name, key, value));
  copy_acceptances(from_, run["id"].integer(), to_, to_run);
  for (const Row& source :
       from_.query("SELECT * FROM latdb_source WHERE run_id = ?1 ORDER BY id", {run["id"]})) {
    const std::optional<Parameters> room = make_room(name, source, result);
    if (!room) {
      ++result.sources_skipped;
      continue;
    }
    const SourceId from_source = source["id"].integer();
    const SourceId to_source = to_.insert(
        "INSERT INTO latdb_source (id, name, run_id, fingerprint, format, value_field, "
        "ingested_at, context, plan, unknown_statuses, size) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {room->at(0), room->at(1), to_run, source["fingerprint"], source["format"],
         source["value_field"], source["ingested_at"], source["context"], source["plan"],
         source["unknown_statuses"], source["size"]});
    store_mark_rows(to_, to_source, mark_rows(from_, from_source));
    copy_round(from_, from_source, to_, to_source);
    result.samples += copy_samples(name, from_source, to_run, to_source);
    if (const std::optional<Profile> profile = read_profile(from_, from_source)) {
      write_profile(to_, to_source, *profile);
    }
    ++result.sources_added;
  }
  return result;
}

std::int64_t RunCopier::copy_samples(const std::string& run, SourceId from_source, RunId to_run,
                                     SourceId to_source) {
  SourceWriter writer(to_, to_run, to_source);
  const Rows parts = parts_of(from_, from_source);
  std::map<std::int64_t, std::int64_t> to_parts;
  std::map<std::int64_t, std::int64_t> cached;
  std::int64_t total = 0;
  for (const Row& part : parts) {
    const std::int64_t id = part["id"].integer();
    const auto to_part = to_parts[id] =
        writer.add_part(part["name"].text(), part["seq_len"], part["labels"].text(),
                        part["unordered"].integer() != 0);
    if (!part["jobs"].is_null()) writer.set_jobs(to_part, part["jobs"]);
    static const std::string select_pieces =
        std::string("SELECT ") + piece_columns + " FROM latdb_piece WHERE part_id = ?1";
    from_.for_each(select_pieces, {id}, [&](std::span<const Value> piece) {
      insert_piece(to_, to_part, {piece.begin(), piece.end()});
      cached[id] += piece[0].integer();
    });
    total += cached[id];
  }
  if (detail_ == Detail::distributions) return total;

  DistantRuns* const distant = distant_holder(from_.tables(), run);
  std::map<std::int64_t, std::int64_t> copied;
  if (distant != nullptr) copied = copy_distant_parts(*distant, from_source, writer, to_, to_parts);
  PartReader reader(from_.tables());
  for (const Row& part : parts) {
    const std::int64_t id = part["id"].integer();
    if (distant == nullptr) copied[id] = copy_part(reader, id, writer, to_, to_parts[id]);
    if (copied[id] == cached[id]) continue;
    throw Error(
        "the samples of {} disagree with their cached distribution; latdb check --repair "
        "on that database rebuilds it",
        in_quotes(part["name"].text()));
  }
  return total;
}

}  // namespace latdb
