#include "src/transfer/cluster/fetch/sample_queries.hpp"

#include "src/transfer/cluster/protocol/sample_row.hpp"

namespace latdb::cluster {
namespace {

constexpr std::size_t most_parts = 20'000;  // To one query.

// Turns rows of `part, copies, position` and the cells into batches.
class SampleDecoder {
 public:
  SampleDecoder(const Cells& cells, const UseSamples& use) : cells_(cells), use_(use) {
    for (const std::string& field : cells.fields) keys_.push_back('"' + flat_key(field) + "\":");
  }

  // From the position on.
  std::string columns() const {
    std::string list = "position, failed, exact";
    for (std::size_t column = 0; column < real_columns; ++column) {
      if (cells_.columns[column]) (list += ", ") += sample_column_names[column];
    }
    if (cells_.extra == Cells::Extra::as_it_is) return list + ", extra";
    if (cells_.extra == Cells::Extra::flat) return fmt::format("{}, {}", list, flat_in_sql);
    for (const std::string& field : cells_.fields) list += ", " + cell_in_sql(field);
    return list;
  }

  void add(RowDecoder& row) {
    if (const auto part = row.next<std::uint32_t>(); part != part_ || samples_.fills_block()) {
      flush();
      part_ = part;
    }
    const std::size_t place = samples_.row_count++;
    samples_.counts.push_back(row.next<std::int64_t>());
    samples_.ids.push_back(row.next<std::int64_t>());
    if (row.next<bool>()) samples_[SampleColumn::failed].extend_to(place, Number::integer(1));
    row(exact_);
    for (std::size_t column = 0; column < real_columns; ++column) {
      if (!cells_.columns[column]) continue;
      if (const auto number = exact_number(row.next<double>(), exact_, column))
        samples_.numbers[column].extend_to(place, *number);
    }
    cells_.extra == Cells::Extra::some_fields ? join_fields(row) : void(row(extra_));
    samples_.extra.push(extra_);
  }

  void flush() {
    if (samples_.size() == 0) return;
    samples_.pad();
    if (std::ranges::count(samples_.counts, 1) == std::ssize(samples_.counts))
      samples_.counts.clear();
    use_(part_, std::exchange(samples_, {}));
  }

 private:
  void join_fields(RowDecoder& row) {
    extra_.clear();
    for (const std::string& key : keys_) {
      row(cell_);
      if (!cell_.empty()) ((extra_ += extra_.empty() ? '{' : ',') += key) += cell_;
    }
    if (!extra_.empty()) extra_ += '}';
  }

  const Cells& cells_;
  const UseSamples& use_;
  std::vector<std::string> keys_;
  std::uint32_t part_ = 0;
  Columns samples_;
  std::string exact_;
  std::string extra_;
  std::string cell_;
};

// Fetches ranges of a source's rows in order. The server sorts each page in its memory.
class Pager {
 public:
  Pager(Cluster& cluster, const PushedSource& source, const UseSamples& use)
      : cluster_(cluster), source_(source), use_(use) {
    constexpr std::uint64_t page_bytes = 64 << 20;
    const auto rows = static_cast<std::uint64_t>(source.manifest.total(&PushedPart::rows));
    page_rows_ =
        static_cast<std::int64_t>(page_bytes / (80 + source.manifest.text_bytes / (rows + 1)) + 1);
  }

  void ask_for(const Cells& cells, const std::string& condition) {
    if (cells == cells_ && condition == condition_) return;
    fetch();
    cells_ = cells;
    condition_ = condition;
  }

  // By position. A histogram's buckets are few, and are not divided.
  void add(std::uint32_t index, std::int64_t first, std::int64_t end) {
    const PushedPart& part = source_.manifest.parts[index];
    const bool is_counted = part.rows != part.samples;
    for (std::int64_t stop = 0; first < end; first = stop) {
      stop = is_counted ? end : std::min(end, first + page_rows_ - rows_);
      if (first == 0 && stop == part.samples) {
        whole_parts_.push_back(index);
      } else {
        ranges_.push_back(
            fmt::format("(part = {} AND position >= {} AND position < {})", index, first, stop));
      }
      rows_ += std::min(stop - first, part.rows);
      if (rows_ >= page_rows_ || whole_parts_.size() + ranges_.size() * 100 >= most_parts) fetch();
    }
  }

  void fetch() {
    if (!whole_parts_.empty()) ranges_.push_back("part IN " + listed_in_sql(whole_parts_));
    if (ranges_.empty()) return;
    SampleDecoder decoder(cells_, use_);
    cluster_.server().select(
        fmt::format(
            "SELECT part, copies, {} FROM {} WHERE {} AND ({}) AND {} ORDER BY part, position",
            decoder.columns(), cluster_.table("sample"), source_.rows_condition(),
            join(ranges_, " OR "), condition_),
        [&](RowDecoder& row) { decoder.add(row); });
    decoder.flush();
    whole_parts_.clear();
    ranges_.clear();
    rows_ = 0;
  }

 private:
  Cluster& cluster_;
  const PushedSource& source_;
  const UseSamples& use_;
  std::int64_t page_rows_;
  Cells cells_;
  std::string condition_ = "1";
  std::vector<std::uint32_t> whole_parts_;
  std::vector<std::string> ranges_;
  std::int64_t rows_ = 0;
};

}  // namespace

void require_rows(Cluster& cluster, const PushedSource& source) {
  const auto count = cluster.server().select<std::int64_t>(fmt::format(
      "SELECT count() FROM {} WHERE {}", cluster.table("sample"), source.rows_condition()));
  if ((count.empty() ? 0 : count.front()) != source.manifest.total(&PushedPart::rows))
    cluster.fail_for_loss("samples", source.commit.run);
}

void read_samples(Cluster& cluster, const PushedSource& source, const UseSamples& use) {
  const std::vector<PushedPart>& parts = source.manifest.parts;
  std::int64_t rows = 0;
  const UseSamples divide = [&](std::uint32_t part, Columns samples) {
    rows += std::ssize(samples.ids);
    const std::int64_t packed = parts.at(part).packed;
    if (samples.ids.front() >= packed || samples.ids.back() < packed)
      return use(part, std::move(samples));
    use(part, samples.filtered([&](std::size_t row) { return samples.ids[row] < packed; }));
    use(part, samples.filtered([&](std::size_t row) { return samples.ids[row] >= packed; }));
  };
  Pager pager(cluster, source, divide);
  for (std::uint32_t index = 0; index < parts.size(); ++index)
    pager.add(index, 0, parts[index].samples);
  pager.fetch();
  if (rows != source.manifest.total(&PushedPart::rows))
    cluster.fail_for_loss("samples", source.commit.run);
}

void count_samples(Cluster& cluster, const PushedSource& source, const PartQueries& parts,
                   std::size_t metric, const UseSamples& use) {
  for (std::size_t end = 0; end < parts.size();) {
    const SliceQuery& query = *parts[end].second;
    std::vector<std::uint32_t> alike;
    while (end < parts.size() && parts[end].second == &query && alike.size() < most_parts)
      alike.push_back(parts[end++].first);
    SampleDecoder decoder(query.cells, use);
    cluster.server().select(
        fmt::format(
            "SELECT part, sum(copies), any(tuple({})) FROM {} WHERE {} AND part IN {} AND {} "
            "GROUP BY {} ORDER BY part",
            decoder.columns(), cluster.table("sample"), source.rows_condition(),
            listed_in_sql(alike), query.condition, join(query.classes.at(metric), ", ")),
        [&](RowDecoder& row) { decoder.add(row); });
    decoder.flush();
  }
  require_rows(cluster, source);
}

void list_samples(Cluster& cluster, const PushedSource& source, const PartQueries& parts,
                  std::size_t capacity, const UseSamples& use,
                  const std::function<void()>& on_full) {
  Pager pager(cluster, source, use);
  auto room = static_cast<std::int64_t>(capacity);
  for (const auto& [index, query] : parts) {
    const PushedPart& part = source.manifest.parts[index];
    pager.ask_for(query->cells, query->condition);
    for (std::int64_t first = 0, end = 0; first < part.samples; first = end) {
      end = part.rows != part.samples ? part.samples : std::min(part.samples, first + room);
      pager.add(index, first, end);
      if ((room -= std::min(end - first, part.rows)) > 0) continue;
      pager.fetch();
      on_full();
      room = static_cast<std::int64_t>(capacity);
    }
  }
  pager.fetch();
  require_rows(cluster, source);
}

std::vector<double> outermost_times(Cluster& cluster, const PushedSource& source, RunEnd end,
                                    std::size_t count) {
  std::vector<double> times;
  cluster.server().select(
      fmt::format("SELECT ts FROM {} WHERE {} AND NOT isNaN(ts) ORDER BY ts {} LIMIT {}",
                  cluster.table("sample"), source.rows_condition(),
                  end == RunEnd::last ? "DESC" : "ASC", count),
      [&](RowDecoder& row) { row(times.emplace_back()); });
  require_rows(cluster, source);
  return times;
}

DistantRuns::Timings timings_of(Cluster& cluster, const PushedSource& source, double first,
                                double last) {
  DistantRuns::Timings timings;
  cluster.server().select(
      fmt::format(
          "SELECT ts, wall_us FROM {} WHERE {} AND ts >= {} AND ts <= {} AND NOT isNaN(wall_us)",
          cluster.table("sample"), source.rows_condition(), literal(first), literal(last)),
      [&](RowDecoder& row) {
        auto& [ts, time] = timings.emplace_back();
        row(ts, time);
      });
  return timings;
}

std::vector<DistantRuns::TimelineStretch> timeline_of(Cluster& cluster,
                                                      std::span<const PartOfSource> parts,
                                                      std::uint64_t count) {
  std::vector<std::string> conditions;
  std::vector<std::string> sources;
  std::vector<std::string> starts;
  std::int64_t total = 0;
  for (const auto& [source, index] : parts) {
    conditions.push_back(fmt::format("({} AND part = {})", source->rows_condition(), index));
    sources.push_back(fmt::format("toUInt64({})", source->manifest.source));
    starts.push_back(fmt::format("toUInt64({})", total));
    total += source->manifest.parts[index].timed;
  }
  const std::string rank =
      fmt::format("toUInt64(transform(source, [{}], [{}], toUInt64(0)) + position - untimed)",
                  join(sources, ", "), join(starts, ", "));
  std::vector<DistantRuns::TimelineStretch> stretches;
  std::int64_t found = 0;
  cluster.server().select(
      fmt::format("SELECT count(), quantileExactWeighted(0.5)(wall_us, copies), max(wall_us) "
                  "FROM {0} WHERE ({1}) AND NOT isNaN(wall_us) GROUP BY {2} ORDER BY {2}",
                  cluster.table("sample"), join(conditions, " OR "),
                  fmt::format("intDiv(({} + 1) * {} - 1, {})", rank, count, total)),
      [&](RowDecoder& row) {
        found += row.next<std::int64_t>();
        DistantRuns::TimelineStretch& stretch = stretches.emplace_back();
        row(stretch.median, stretch.max);
      });
  if (found != total) cluster.fail_for_loss("samples", parts.front().source->commit.run);
  return stretches;
}

}  // namespace latdb::cluster
