#include "src/store/append/held_records.hpp"

#include <unordered_set>

#include "ext/columns/extra.hpp"
#include "src/store/admission/sample_matching.hpp"

namespace latdb {

struct HeldRecords::Lot {
  Lot(const RecordedSamples& recorded, const std::string& name) : samples(recorded) {
    times.add(samples.batch()[SampleColumn::ts]);
    for (std::size_t row = 0; row < samples.size(); ++row) {
      const auto [known, is_new] = series.try_emplace(samples.series_of(row));
      if (!is_new) continue;
      SeriesKey key = samples.key_of(known->first);
      if (!name.empty()) key.name = name;
      series_hashes.insert((known->second = SeriesHash(key)).lasting);
    }
    is_held.resize(samples.size());
  }

  // Its `extra` may be left out.
  Sample sample_at(std::size_t i) const { return sample_in_row(samples.batch(), i); }
  bool is_dated() const { return times.first <= times.last; }
  SeriesHash series_of(std::size_t i) const { return series.at(samples.series_of(i)); }

  // Those of the source's samples that could match, or be a namesake.
  SampleIndex index_of(StoredSource& source) {
    const Texts extra = hashes.empty() ? printed_extra(samples.batch()) : Texts();
    for (std::size_t i = hashes.size(); i < is_held.size(); ++i) {
      Sample sample = sample_at(i);
      sample.extra = extra[i];
      requests.insert(hashes.emplace_back(series_of(i), sample).request);
    }
    SampleIndex index;
    source.read(
        [&](const StoredSource::Part& part, std::int64_t, const Sample& sample) {
          const SampleHash hash(part.hash, sample);
          requests.contains(hash.request) ? index.add(part.hash, hash) : index.pass_over();
        },
        [&](const StoredSource::Part& part, const Portion& portion) {
          return series_hashes.contains(part.hash.lasting) &&
                 (!is_dated() || may_reach(portion, times));
        });
    return index;
  }

  // Whether these few, which have dates, could hardly be new requests that are equal to old ones.
  bool is_telling(std::size_t first, std::size_t end, const Resemblance& resemblance,
                  bool is_piped) const {
    constexpr std::int64_t enough_in_one_tick = 5;
    std::vector<std::uint32_t> lines;
    for (std::size_t i = first; i < end; ++i)
      lines.push_back(static_cast<std::uint32_t>(hashes[i].all));
    const double ts = sample_at(first).ts.value_or(0);
    const bool spans_ticks = sample_at(end - 1).ts != ts;
    return resemblance.is_dated() && resemblance.breaks * 8 <= resemblance.in_order &&
           (hardly_repeat(lines) || are_distinctive(lines)) &&
           (spans_ticks || resemblance.in_order >= enough_in_one_tick ||
            (is_piped && ts != std::floor(ts)));
  }

  const RecordedSamples& samples;
  TimeRange times;
  std::unordered_map<SeriesId, SeriesHash> series;
  std::unordered_set<std::uint64_t> series_hashes;
  std::vector<SampleHash> hashes;  // These two are filled once they are needed.
  std::unordered_set<std::uint32_t> requests;
  std::vector<bool> is_held;
};

bool HeldRecords::find_in(StoredSource& source, Suspect& suspect, Lot& lot) {
  SampleIndex index = lot.index_of(source);
  bool has_found = false;
  Resemblance whole;
  std::vector<std::size_t> scattered;  // Matches in stretches too short to tell.
  for (std::size_t first = 0, end = 0; first < lot.is_held.size(); first = ++end) {
    Resemblance stretch;
    for (; end < lot.is_held.size() && !lot.is_held[end]; ++end) {
      const SampleIndex::Match match = index.take(lot.hashes[end]);
      const Sample sample = lot.sample_at(end);
      whole.add(lot.series_of(end), sample, lot.hashes[end], match);
      if (!match.position) break;
      stretch.add(lot.series_of(end), sample, lot.hashes[end], match);
    }
    if (end == first) continue;
    const bool goes_on = first == 0 && ended_in_stretch_ && stretch.breaks + stretch.repeated == 0;
    const bool is_expected = (is_replay_ || suspect.is_echoed || (first == 0 && is_first_lot_)) &&
                             (suspect.is_near || stretch.begins_with_variety());
    const bool is_held = goes_on || stretch.is_beyond_chance() ||
                         (is_expected && lot.is_telling(first, end, stretch, is_piped_));
    for (std::size_t i = first; i < end; ++i) {
      if (is_held) {
        lot.is_held[i] = has_found = is_replay_ = true;
      } else {
        scattered.push_back(i);
      }
    }
  }
  const bool was_shown = suspect.is_interleaved || (suspect.is_known_to_share && whole.is_dated());
  suspect.is_interleaved =
      !scattered.empty() && (whole.is_interleaved() || (was_shown && whole.repeated == 0));
  if (!suspect.is_interleaved) return has_found;
  for (const std::size_t i : scattered) lot.is_held[i] = true;
  return true;
}

std::vector<bool> HeldRecords::find(Database& database, const RecordedSamples& samples,
                                    const std::string& name) {
  // Without dates all of a source must be read.
  constexpr std::int64_t most_undated = 1'000'000;
  constexpr std::size_t fewest_undated = 9;
  if (suspects_.empty() || samples.size() == 0) return {};
  Lot lot(samples, name);
  const bool seeks_undated =
      ended_in_stretch_ || (is_first_lot_ && lot.is_held.size() >= fewest_undated);
  for (Suspect& suspect : suspects_) {
    const auto is_out_of_reach = [&] {
      return lot.is_dated() ? suspect.times && (suspect.times->last < lot.times.first ||
                                                suspect.times->first > lot.times.last)
                            : !seeks_undated;
    };
    if (is_out_of_reach() ||
        database.value("SELECT 1 FROM latdb_source WHERE id = ?1", {suspect.id}).is_null())
      continue;
    StoredSource source(database, suspect.id);
    if (lot.is_dated() && !suspect.times) suspect.times = source.times();
    if (is_out_of_reach() || (!lot.is_dated() && source.samples() > most_undated)) continue;
    if (!find_in(source, suspect, lot)) continue;
    suspect.is_for_first_lot = false;
    holders_.insert(suspect.id);
  }
  std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.is_for_first_lot; });
  is_first_lot_ = false;
  ended_in_stretch_ = lot.is_held.back();
  return std::move(lot.is_held);
}

}  // namespace latdb
