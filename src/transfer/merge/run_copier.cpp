#include "src/transfer/merge/run_copier.hpp"

#include <set>

#include "src/store/acceptances.hpp"
#include "src/store/blocks.hpp"
#include "src/store/ingest/source_writer.hpp"
#include "src/store/marks.hpp"
#include "src/store/piece.hpp"
#include "src/store/profiles.hpp"

namespace latdb {

namespace {

// Returns how many samples the part has. They stay packed or rows, and keep their blocks.
std::int64_t copy_part(PartReader& reader, std::int64_t part, SourceWriter& writer, Database& to,
                       std::int64_t to_part) {
  std::int64_t total = 0;
  for (const Portion& portion : reader.every_portion(part)) {
    StoredBlock block = portion.is_block() ? reader.stored_block(portion) : StoredBlock();
    const std::int64_t first_id = writer.take_ids(0);
    if (portion.is_packed()) {
      writer.take_ids(decode_block(block, {}).total());
    } else {
      reader.read_rows(portion, [&](Columns rows) { writer.add_rows(to_part, std::move(rows)); });
    }
    const std::int64_t count = writer.take_ids(0) - first_id;
    total += count;
    if (!portion.is_block() || count != block.size) continue;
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
  distant.read(source, [&](std::int64_t part, Columns samples) {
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

void RunCopier::note_differences(const std::string& run, StoredSource& source, SourceId held_id,
                                 Result& result) {
  StoredSource held(to_, held_id);
  if (read_differently(source.state().facts, held.state().facts) && held.state().marks.empty()) {
    result.notes.push_back(other_reading_note(run, held.name()));
  } else if (held.samples() < source.samples() &&
             (held.has_lost_samples() || held.state().is_identical_to(source.state()))) {
    result.notes.push_back(fmt::format(
        "run {} keeps only its {} of the {} of {}; to take them all, remove the run first",
        in_quotes(run), with_commas(held.samples()), counted(source.samples(), "sample"),
        in_quotes(held.name())));
  }
}

RunCopier::Result RunCopier::copy(const std::string& name, SourceId after) {
  fetch_runs(from_.tables(), {&name, 1}, DistantRuns::Need::profiles);
  const Row run = from_.query("SELECT * FROM latdb_run WHERE name = ?1", {name}).rows.at(0);
  const RunId to_run = find_or_create_run(to_, name, run["created_at"].text());
  Result result;
  for (const auto& [key, value] :
       add_missing_tags(to_, to_run, tags_of(from_, run["id"].integer())))
    result.notes.push_back(tag_left_out_note(name, key, value));
  copy_acceptances(from_, run["id"].integer(), to_, to_run);
  std::set<SourceId> copied;
  for (const Row& row :
       from_.query("SELECT id FROM latdb_source WHERE run_id = ?1 AND id > ?2 ORDER BY id",
                   {run["id"], after})) {
    StoredSource source(from_, row["id"].integer());
    const Arrival arrival{source, to_, to_run, [&](SourceId id) { return copied.contains(id); }};
    const Admission admission = admit(arrival);
    if (admission.kind != Admission::Kind::separate &&
        was_edited_since(source.state().facts, facts_of(to_, admission.kin)))
      result.notes.push_back(edit_left_out_note(name, source_name(to_, admission.kin)));
    if (admission.kind == Admission::Kind::held) {
      note_differences(name, source, admission.kin, result);
      ++result.sources_skipped;
      continue;
    }
    if (admission.kind == Admission::Kind::extends) {
      add_new_samples(arrival, admission);
      result.samples += admission.added;
      if (admission.too_old > 0)
        result.notes.push_back(too_old_note(admission.too_old, source.name()));
    } else {
      copied.insert(copy_source(name, source, to_run, result));
    }
    ++result.sources_added;
  }
  return result;
}

SourceId RunCopier::copy_source(const std::string& run, StoredSource& source, RunId to_run,
                                Result& result) {
  const SourceId copy = add_source(to_, to_run, source.name(), source.state().facts);
  replace_marks(to_, copy, source.state().marks);
  result.samples += copy_samples(run, source.id(), to_run, copy);
  if (const std::optional<Profile> profile = read_profile(from_, source.id()))
    write_profile(to_, copy, *profile);
  return copy;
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
  PartReader copies(to_.tables());
  for (const Row& part : parts) {
    const std::int64_t id = part["id"].integer();
    if (distant == nullptr) copied[id] = copy_part(reader, id, writer, to_, to_parts[id]);
    // What format 2 pushed has no dates in its pieces.
    if (distant != nullptr) date_pieces(to_, copies, to_parts[id]);
    if (copied[id] == cached[id]) continue;
    throw Error(
        "the samples of {} disagree with their cached distribution; latdb check --repair "
        "on that database rebuilds it",
        in_quotes(part["name"].text()));
  }
  return total;
}

}  // namespace latdb
