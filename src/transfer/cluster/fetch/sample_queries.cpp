#include "src/transfer/cluster/fetch/sample_queries.hpp"

#include <numeric>

#include "src/transfer/cluster/protocol/whole_answers.hpp"

namespace latdb::cluster {
namespace {

constexpr std::int64_t span_positions = Columns::block_rows;

std::int64_t rows_of(std::span<const Span> spans) {
  std::int64_t rows = 0;
  for (const Span& span : spans) rows += span.rows;
  return rows;
}

// As a condition, with neighbours joined.
std::string spans_in_sql(const PushedSource& source, std::span<const Span> spans) {
  std::vector<std::uint32_t> whole_parts;
  std::vector<std::string> ranges;
  for (auto span = spans.begin(); span != spans.end(); ++span) {
    const std::int64_t first = span->first;
    while (span + 1 != spans.end() && span[1].part == span->part && span[1].first == span->end)
      ++span;
    if (first == 0 && span->end >= source.manifest.parts[span->part].samples) {
      whole_parts.push_back(span->part);
    } else {
      ranges.push_back(fmt::format("(part = {} AND position >= {} AND position < {})", span->part,
                                   first, span->end));
    }
  }
  if (!whole_parts.empty()) ranges.push_back("part IN " + listed_in_sql(whole_parts));
  return '(' + join(ranges, " OR ") + ')';
}

// Cuts `spans` into pages of at most so many rows, whose conditions stay short.
std::vector<std::span<const Span>> pages_of(const PushedSource& source, std::span<const Span> spans,
                                            std::int64_t most_rows) {
  constexpr std::size_t most_parts = 20'000;
  constexpr std::size_t range_as_parts = 200;
  std::vector<std::span<const Span>> pages;
  for (std::size_t first = 0, end = 0; first < spans.size(); first = end) {
    std::size_t parts = 0;
    for (std::int64_t rows = 0; end < spans.size() && rows < most_rows && parts < most_parts;
         ++end) {
      const Span& span = spans[end];
      rows += span.rows;
      if (span.first == 0 && span.end >= source.manifest.parts[span.part].samples) {
        ++parts;
      } else if (end == first || spans[end - 1].part != span.part ||
                 spans[end - 1].end != span.first) {
        parts += range_as_parts;
      }
    }
    pages.push_back(spans.subspan(first, end - first));
  }
  return pages;
}

std::string rows_in(const Cluster& cluster, const PushedSource& source, std::span<const Span> spans,
                    const std::string& condition) {
  return fmt::format("{} AND {}{}{}", source.rows_in(cluster), spans_in_sql(source, spans),
                     condition.empty() ? "" : " AND ", condition);
}

// A query with a condition cannot account for the rows that it leaves out. So this one, which reads
// only what the condition does, first says how many it must give, and where they are.
std::vector<Span> matching_spans(Cluster& cluster, const PushedSource& source,
                                 std::span<const std::uint32_t> parts,
                                 const std::string& condition) {
  std::vector<Span> all;
  for (const std::uint32_t part : parts)
    std::ranges::copy(spans_of(source, part), std::back_inserter(all));
  if (condition.empty()) return all;
  std::vector<Span> matching;
  for (const std::span<const Span> page : pages_of(source, all, INT64_MAX)) {
    const std::string sql = fmt::format(
        "SELECT count(), part, intDiv(position, {0}) * {0} AS first, first + {0}, countIf({1}) "
        "FROM {2} GROUP BY part, first ORDER BY part, first",
        span_positions, condition, rows_in(cluster, source, page, {}));
    std::ranges::copy_if(select_counted<Span>(cluster, sql, rows_of(page), source.commit.run),
                         std::back_inserter(matching),
                         [](const Span& span) { return span.rows > 0; });
  }
  return matching;
}

// `take` reads a row of the answer into the decoder, and returns how many rows it stands for.
void decode_answer(Cluster& cluster, const PushedSource& source, const std::string& sql,
                   std::int64_t rows, const Cells& cells,
                   const std::function<std::int64_t(RowDecoder&, SampleDecoder&)>& take,
                   const UseSamples& use) {
  SampleDecoder decoder(cells);
  select_counted(
      cluster, sql, rows, source.commit.run, [&](RowDecoder& row) { return take(row, decoder); },
      [&] { decoder.forget(); });
  decoder.pass_on(use);
}

// A row for each class, with one of its samples. The state of that aggregate function is the
// quickest count of each value that ClickHouse has: an array of pairs, without the NaNs.
std::string counting_query(const std::string& from, const Cells& cells,
                           const SliceQuery::Classes& classes, bool has_copies) {
  std::vector<std::string> list{"count()"};
  std::vector<std::string> example = cells.in_sql();
  example.insert(example.begin(), "part");
  for (const std::string& cell : example)
    list.push_back(std::ranges::count(classes.keys, cell) > 0 ? cell : "any(" + cell + ')');
  list.emplace_back(has_copies ? "sum(copies)" : "count()");
  list.emplace_back(std::ranges::count(classes.keys, "part") > 0 ? "emptyArrayUInt32()"
                                                                 : "groupUniqArray(part)");
  if (classes.column) {
    list.push_back(fmt::format("quantileExactWeightedState({}, {})",
                               sample_column_names[*classes.column], has_copies ? "copies" : "1"));
  }
  return fmt::format("SELECT {} FROM {} GROUP BY {}", join(list, ", "), from,
                     join(classes.keys, ", "));
}

}  // namespace

std::vector<Span> spans_of(const PushedSource& source, std::uint32_t part) {
  const PushedPart& pushed = source.manifest.parts[part];
  if (pushed.rows != pushed.samples) return {{part, 0, pushed.samples, pushed.rows}};
  std::vector<Span> spans;
  for (std::int64_t first = 0; first < pushed.samples; first += span_positions) {
    const std::int64_t end = std::min(first + span_positions, pushed.samples);
    spans.push_back({part, first, end, end - first});
  }
  return spans;
}

void read_spans(Cluster& cluster, const PushedSource& source, std::span<const Span> spans,
                const Cells& cells, const std::string& condition, const UseSamples& use) {
  // Both ends hold a page in their memory.
  constexpr std::uint64_t page_bytes = 48 << 20;
  const auto all_rows = static_cast<std::uint64_t>(source.manifest.total(&PushedPart::rows));
  const std::uint64_t row_bytes =
      80 + 10 * cells.fields.size() + source.manifest.text_bytes / (all_rows + 1);
  const auto take = [](RowDecoder& row, SampleDecoder& decoder) {
    decoder.read(row);
    decoder.add(row.next<std::int64_t>());
    return std::int64_t{1};
  };
  for (const std::span<const Span> page :
       pages_of(source, spans, static_cast<std::int64_t>(page_bytes / row_bytes + 1))) {
    decode_answer(
        cluster, source,
        fmt::format("SELECT part, {}, copies FROM {} ORDER BY part, position",
                    join(cells.in_sql(), ", "), rows_in(cluster, source, page, condition)),
        rows_of(page), cells, take, use);
  }
}

void read_samples(Cluster& cluster, const PushedSource& source, const UseSamples& use) {
  const std::vector<PushedPart>& parts = source.manifest.parts;
  const UseSamples divide = [&](std::uint32_t part, Columns samples) {
    const std::int64_t packed = parts.at(part).packed;
    if (samples.ids.front() >= packed || samples.ids.back() < packed)
      return use(part, std::move(samples));
    use(part, samples.filtered([&](std::size_t row) { return samples.ids[row] < packed; }));
    use(part, samples.filtered([&](std::size_t row) { return samples.ids[row] >= packed; }));
  };
  std::vector<std::uint32_t> all(parts.size());
  std::iota(all.begin(), all.end(), 0U);
  read_spans(cluster, source, matching_spans(cluster, source, all, {}),
             Cells(ColumnChoice::whole_rows(), {}), {}, divide);
}

void count_samples(Cluster& cluster, const PushedSource& source,
                   std::span<const std::uint32_t> parts, const SliceQuery& query,
                   std::size_t metric, const UseSamples& use) {
  const SliceQuery::Classes& classes = query.classes.at(metric);
  std::vector<std::pair<double, std::int64_t>> values;
  const auto take = [&](RowDecoder& row, SampleDecoder& decoder) {
    const auto rows = row.next<std::int64_t>();
    decoder.read(row);
    auto samples = row.next<std::int64_t>();
    // A group's rate needs to know every part that it has samples from.
    const std::uint32_t own_part = decoder.part();
    for (const std::uint32_t part : row.next<std::vector<std::uint32_t>>()) {
      decoder.move_to(part);
      decoder.add(0);
    }
    decoder.move_to(own_part);
    if (classes.column) {
      row(values);
      for (const auto& [value, count] : values) {
        decoder.set(*classes.column, value);
        decoder.add(count);
        samples -= count;
      }
      decoder.set(*classes.column, NAN);
    }
    if (samples > 0) decoder.add(samples);
    return rows;
  };
  const Manifest& manifest = source.manifest;
  const bool has_copies = manifest.total(&PushedPart::rows) != manifest.total(&PushedPart::samples);
  const std::vector<Span> spans = matching_spans(cluster, source, parts, query.condition);
  for (const std::span<const Span> page : pages_of(source, spans, INT64_MAX)) {
    const std::string from = rows_in(cluster, source, page, query.condition);
    decode_answer(cluster, source, counting_query(from, query.cells, classes, has_copies),
                  rows_of(page), query.cells, take, use);
  }
}

void list_samples(Cluster& cluster, const PushedSource& source,
                  std::span<const std::uint32_t> parts, const SliceQuery& query,
                  double least_wall_us, const UseSamples& use) {
  std::string condition = query.condition;
  if (least_wall_us > 0)
    condition += fmt::format("{}(isNaN(wall_us) OR wall_us >= {})",
                             condition.empty() ? "" : " AND ", literal(least_wall_us));
  read_spans(cluster, source, matching_spans(cluster, source, parts, condition), query.cells,
             condition, use);
}

}  // namespace latdb::cluster
