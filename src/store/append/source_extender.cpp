#include "src/store/append/source_extender.hpp"

#include "src/store/append/compaction.hpp"
#include "src/store/piece.hpp"

namespace latdb {

SourceExtender::SourceExtender(Database& database, RunId run, SourceId source,
                               const std::string& file, const ReadOptions& options, Detail detail)
    : database_(database),
      source_(source),
      detail_(detail),
      writer_(database, run, source),
      collector_(file, options, detail,
                 [this](Parcel parcel) { parcels_.push_back(std::move(parcel)); }) {
  // A part has distributions for all its samples or for none, and SQL may have dropped them.
  PartReader reader(database.tables());
  for (const Row& part :
       database.query("SELECT id FROM latdb_part AS part WHERE source_id = ?1 "
                      "AND NOT EXISTS (SELECT 1 FROM latdb_distribution WHERE part_id = part.id)",
                      {source})) {
    make_pieces_again(database, reader, part["id"].integer());
  }
}

void SourceExtender::write(std::size_t rows) {
  for (std::size_t written = 0; written < rows && !parcels_.empty(); parcels_.pop_front()) {
    written += parcels_.front().rows.size();
    writer_.write(std::move(parcels_.front()));
  }
}

SampleCounts SourceExtender::finish() {
  SampleCounts counts = collector_.finish();
  write();
  compact_source(database_, source_, writer_.parts(), detail_);
  return counts;
}

}  // namespace latdb
