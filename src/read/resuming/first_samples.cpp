#include "src/read/resuming/first_samples.hpp"

namespace latdb {

bool FirstSamples::are_varied(std::size_t count) {
  std::set<double> times;
  const Numbers& walls = batch()[SampleColumn::wall_us];
  for (std::size_t row = 0; row < std::min(count, batch().size()); ++row)
    times.insert(walls.has(row) ? walls.at(row).as_real() : -1);
  return times.size() >= 3;
}

const Columns& FirstSamples::batch() {
  if (lot_) return lot_->samples.batch();
  ReadOptions lenient = options_;
  lenient.skip_bad = true;
  LogReader reader(file_, {});
  reader.take_for_finished();
  try {
    lot_ = reader.read(lenient);
  } catch (const NoRecords&) {
    lot_.reset();
  }
  if (!lot_) lot_ = std::make_unique<LogReader::Lot>();
  return lot_->samples.batch();
}

}  // namespace latdb
