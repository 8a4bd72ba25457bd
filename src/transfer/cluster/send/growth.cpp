#include "src/transfer/cluster/send/growth.hpp"

#include "src/transfer/cluster/protocol/sample_row.hpp"
#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

// A checksum of samples is the sum of this over their rows, which ClickHouse can work out too.
constexpr std::string_view checksum_in_sql =
    "reinterpretAsUInt64(reinterpretAsString(wall_us)) + "
    "3 * reinterpretAsUInt64(reinterpretAsString(ts))";

struct Glimpse {
  std::uint64_t checksum() const {
    return std::bit_cast<std::uint64_t>(wall_us) + 3 * std::bit_cast<std::uint64_t>(ts);
  }

  double wall_us;
  double ts;
  std::int64_t end;  // The position after it.
};

// Passes on the rows that hold the samples from `first` on, until `use` returns false.
void glimpse(PartReader& reader, std::int64_t part, std::int64_t first,
             const std::function<bool(const Glimpse&)>& use) {
  using enum SampleColumn;
  std::int64_t position = 0;
  bool goes_on = true;
  const auto look = [&](const Columns& samples) {
    for (std::size_t row = 0; row < samples.size() && goes_on; ++row) {
      if ((position += samples.count(row)) > first)
        goes_on =
            use({stored_real(samples[wall_us], row), stored_real(samples[ts], row), position});
    }
  };
  for (const Portion& portion : reader.portions(part)) {
    if (portion.is_block() && position + portion.block.size <= first) {
      position += portion.block.size;
    } else if (goes_on) {
      reader.read(portion, ColumnChoice::of({wall_us, ts}), look);
    }
  }
}

std::uint64_t checksum_of(PartReader& reader, std::int64_t part, std::int64_t first,
                          std::int64_t end) {
  std::uint64_t sum = 0;
  glimpse(reader, part, first, [&](const Glimpse& row) {
    sum += row.checksum();
    return row.end < end;
  });
  return sum;
}

// Times from which on neither side may have removed any, the earliest first. That is the least ts
// of the samples that were pushed, and a new one that came late may lie below it.
std::vector<double> possible_starts(PartReader& reader, std::int64_t part, double removed_before) {
  constexpr std::size_t most = 32;
  std::vector<double> starts;
  glimpse(reader, part, 0, [&](const Glimpse& row) {
    if (std::isnan(row.ts)) return true;
    const double start = std::max(row.ts, removed_before);
    if (starts.empty() || start < starts.back()) starts.push_back(start);
    return true;
  });
  if (starts.empty()) return {HUGE_VAL};
  std::ranges::reverse(starts);
  starts.resize(std::min(starts.size(), most));
  return starts;
}

// The position after the cluster's samples from `start` on, if the local part begins with them.
std::optional<std::int64_t> end_of_shared(Cluster& cluster, const PushedSource& pushed,
                                          std::size_t index, PartReader& reader, std::int64_t part,
                                          double start) {
  std::uint64_t rows_left = 0;
  std::uint64_t sum_left = 0;
  for (const auto& [rows, sum] : select_counted<std::pair<std::uint64_t, std::uint64_t>>(
           cluster,
           fmt::format("SELECT count(), countIf((isNaN(ts) OR ts >= {}) AS is_kept), sumIf({}, "
                       "is_kept) FROM {} AND part = {}",
                       literal(start), checksum_in_sql, pushed.rows_in(cluster), index),
           pushed.manifest.parts[index].rows, pushed.commit.run)) {
    rows_left = rows;
    sum_left = sum;
  }
  std::int64_t end = 0;
  glimpse(reader, part, 0, [&](const Glimpse& row) {
    if (rows_left == 0 || row.ts < start) return rows_left > 0;
    sum_left -= row.checksum();
    end = row.end;
    return --rows_left > 0;
  });
  return rows_left == 0 && sum_left == 0 ? std::optional(end) : std::nullopt;
}

}  // namespace

Anchor anchor_of(PartReader& reader, std::int64_t part, std::int64_t samples) {
  constexpr std::int64_t width = 16;
  if (samples == 0) return {};
  return {samples, checksum_of(reader, part, 0, std::min(samples, width)),
          samples <= width ? 0 : checksum_of(reader, part, samples - width, samples)};
}

std::optional<Known> samples_pushed(Cluster& cluster, const PushedSource& pushed, std::size_t index,
                                    PartReader& reader, std::int64_t part, std::int64_t samples) {
  const Anchor& anchor = pushed.manifest.parts[index].anchor;
  if (samples >= anchor.samples && anchor_of(reader, part, anchor.samples) == anchor)
    return Known{anchor.samples};

  const double removed_before = pushed.manifest.removed_before;
  for (const double start : possible_starts(reader, part, removed_before)) {
    const std::optional<std::int64_t> end =
        end_of_shared(cluster, pushed, index, reader, part, start);
    if (!end) continue;
    Known known{*end};
    glimpse(reader, part, *end, [&](const Glimpse& row) {
      if (row.ts < removed_before) known.too_old = row.end - *end;
      return row.ts < removed_before;
    });
    return known;
  }
  return std::nullopt;
}

}  // namespace latdb::cluster
