#include "src/read/resuming/first_samples.hpp"

namespace latdb {

bool FirstSamples::are_varied(std::size_t count) {
  std::set<double> times;
  for (const RecordedSamples::Entry& entry : entries().first(std::min(count, entries().size())))
    times.insert(entry.sample.wall_us ? entry.sample.wall_us->as_real() : -1);
  return times.size() >= 3;
}

std::span<const RecordedSamples::Entry> FirstSamples::entries() {
  if (lot_) return lot_->samples.entries();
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
  return lot_->samples.entries();
}

}  // namespace latdb
