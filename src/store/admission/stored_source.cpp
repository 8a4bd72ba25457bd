#include "src/store/admission/stored_source.hpp"

#include "src/store/admission/sample_matching.hpp"

namespace latdb {

StoredSource::StoredSource(Database& database, SourceId id)
    : database_(&database), id_(id), state_(SourceState::of(database, id)) {
  const Row row = database
                      .query(
                          "SELECT source.name, run.id, run.name FROM latdb_source AS source "
                          "CROSS JOIN latdb_run AS run ON run.id = run_id WHERE source.id = ?1",
                          {id})
                      .rows.at(0);
  name_ = row.at(0).text();
  run_ = row.at(1).integer();
  distant_ = distant_holder(database.tables(), row.at(2).text());
}

const std::vector<StoredSource::Part>& StoredSource::parts() {
  if (parts_) return *parts_;
  parts_.emplace();
  for (const Row& row : parts_of(*database_, id_)) {
    const Value& seq_len = row["seq_len"];
    Part& part = parts_->emplace_back(
        Part{row["id"].integer(), row["name"].text(),
             seq_len.is_null() ? std::nullopt : std::optional(seq_len.integer()),
             row["labels"].text(), row["unordered"].integer() != 0});
    part.hash = SeriesHash(part.key());
  }
  return *parts_;
}

std::int64_t StoredSource::samples() { return count_samples(*database_, id_); }

bool StoredSource::is_packed() {
  return database_
             ->value(
                 "SELECT sum(n_samples) FROM latdb_part AS part CROSS JOIN latdb_block "
                 "ON part_id = part.id WHERE source_id = ?1 AND packed",
                 {id_})
             .integer() == samples();
}

bool StoredSource::is_dated() {
  if (parts().empty()) return false;
  if (distant_ != nullptr) return distant_->counts(parts().front().id).dated > 0;
  const TimeRange range = PartReader(database_->tables()).time_range(parts().front().id);
  return range.first <= range.last;
}

TimeRange StoredSource::times() {
  if (distant_ != nullptr) return distant_->time_range(id_);
  if (times_) return *times_;
  PartReader reader(database_->tables());
  TimeRange range;
  for (const Part& part : parts()) range.add(reader.time_range(part.id));
  return times_.emplace(range);
}

DistantRuns::Timings StoredSource::timings(TimeRange range) {
  DistantRuns::Timings all;
  if (distant_ != nullptr) {
    all = distant_->timings(id_, range.first, range.last);
  } else {
    read(
        [&](const Part&, std::int64_t, const Sample& sample) {
          if (sample.ts && *sample.ts >= range.first && *sample.ts <= range.last && sample.wall_us)
            all.emplace_back(*sample.ts, sample.wall_us->as_real());
        },
        [&](const Part&, const Portion& portion) { return may_reach(portion, range); });
  }
  std::ranges::sort(all);
  return all;
}

void StoredSource::read(const Use& use, const Wanted& wanted) {
  std::unordered_map<std::int64_t, std::pair<const Part*, std::int64_t>> progress;
  for (const Part& part : parts()) progress[part.id] = {&part, 0};
  const auto pass_on = [&](std::int64_t id, const Columns& samples) {
    auto& [part, position] = progress.at(id);
    for (std::size_t row = 0; row < samples.size(); ++row) {
      Sample sample = sample_in_row(samples, row);
      for (std::int64_t left = std::exchange(sample.count, 1); left > 0; --left)
        use(*part, position++, sample);
    }
  };
  if (distant_ != nullptr) return distant_->read(id_, pass_on);
  PartReader reader(database_->tables());
  for (const Part& part : parts()) {
    for (const Portion& portion : reader.portions(part.id)) {
      if (wanted && !wanted(part, portion)) continue;
      reader.read(portion, ColumnChoice::whole_rows(),
                  [&](const Columns& samples) { pass_on(part.id, samples); });
    }
  }
}

}  // namespace latdb
