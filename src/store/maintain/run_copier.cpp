#include "src/store/maintain/run_copier.hpp"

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

}  // namespace

RunCopier::Result RunCopier::copy(const std::string& name) {
  const Row run = from_.query("SELECT * FROM latdb_run WHERE name = ?1", {name}).rows.at(0);
  const RunId to_run = find_or_create_run(to_, name, run["created_at"].text());
  Result result;
  result.tags_left_out = add_missing_tags(to_, to_run, tags_of(from_, run["id"].integer()));
  for (const Row& source :
       from_.query("SELECT * FROM latdb_source WHERE run_id = ?1 ORDER BY id", {run["id"]})) {
    if (run_has_source(to_, to_run, source["fingerprint"].text())) {
      ++result.sources_skipped;
      continue;
    }
    const SourceId to_source = to_.insert(
        "INSERT INTO latdb_source (run_id, name, fingerprint, format, value_field, ingested_at, "
        "context, plan, unknown_statuses, size) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {to_run, unused_source_name(to_, to_run, source["name"].text()), source["fingerprint"],
         source["format"], source["value_field"], source["ingested_at"], source["context"],
         source["plan"], source["unknown_statuses"], source["size"]});
    copy_marks(from_, source["id"].integer(), to_, to_source);
    copy_round(from_, source["id"].integer(), to_, to_source);
    result.samples += copy_samples(source["id"].integer(), to_run, to_source);
    if (const std::optional<Profile> profile = read_profile(from_, source["id"].integer())) {
      write_profile(to_, to_source, *profile);
    }
    ++result.sources_added;
  }
  return result;
}

std::int64_t RunCopier::copy_samples(SourceId from_source, RunId to_run, SourceId to_source) {
  SourceWriter writer(to_, to_run, to_source);
  PartReader reader(from_.tables());
  std::int64_t total = 0;
  for (const Row& part : parts_of(from_, from_source)) {
    const auto to_part = writer.add_part(part["name"].text(), part["seq_len"],
                                         part["labels"].text(), part["unordered"].integer() != 0);
    if (!part["jobs"].is_null()) writer.set_jobs(to_part, part["jobs"]);
    std::int64_t cached = 0;
    static const std::string select_pieces =
        std::string("SELECT ") + piece_columns + " FROM latdb_piece WHERE part_id = ?1";
    from_.for_each(select_pieces, {part["id"]}, [&](std::span<const Value> piece) {
      insert_piece(to_, to_part, {piece.begin(), piece.end()});
      cached += piece[0].integer();
    });
    total += cached;
    if (detail_ == Detail::distributions) continue;
    const std::int64_t count = copy_part(reader, part["id"].integer(), writer, to_, to_part);
    if (count != cached) {
      throw Error(
          "the samples of {} disagree with their cached distribution; latdb check --repair "
          "on that database rebuilds it",
          in_quotes(part["name"].text()));
    }
  }
  return total;
}

}  // namespace latdb
