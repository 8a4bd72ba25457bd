#include "src/render/bars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ext/base/text.hpp"
#include "ext/stats/gate/budget.hpp"
#include "ext/stats/numbers/fraction.hpp"
#include "src/render/readable.hpp"

namespace latdb {
namespace {

using stats::Number;

struct BarCell {
  std::string count;
  std::string cumulative;
  double share = 0;
  std::string marks;
};

// Rounded down, so that only the last bucket reads 100%.
std::string cumulative_text(std::uint64_t seen, std::uint64_t count) {
  if (seen == count) return "100%";
  const double tenths = std::floor(1000 * static_cast<double>(seen) / static_cast<double>(count));
  return fmt::format("{:.1f}%", std::min(tenths, 999.0) / 10);
}

std::vector<BarCell> bar_cells(const std::vector<Bars::Bucket>& buckets, std::size_t side,
                               std::uint64_t total) {
  std::vector<BarCell> cells;
  std::uint64_t seen = 0;
  for (const Bars::Bucket& bucket : buckets) {
    BarCell& cell = cells.emplace_back();
    const std::uint64_t count = bucket.counts[side];
    if (count == 0) continue;
    for (const double fraction : {0.5, 0.99}) {
      const std::uint64_t rank = stats::Fraction(fraction).nearest_rank(total);
      if (rank > seen && rank <= seen + count) cell.marks += ' ' + stats::stat_name(fraction);
    }
    seen += count;
    cell.count = with_commas(static_cast<std::int64_t>(count));
    cell.cumulative = cumulative_text(seen, total);
    cell.share = static_cast<double>(count) / static_cast<double>(total);
  }
  return cells;
}

// Adds one empty bucket for each gap.
std::vector<Bars::Bucket> with_gaps(const Bars& bars) {
  std::vector<Bars::Bucket> lines;
  for (const Bars::Bucket& bucket : bars.buckets) {
    if (!lines.empty() && lines.back().upper_us != bucket.lower_us) {
      lines.push_back(
          {lines.back().upper_us, bucket.lower_us, std::vector<std::uint64_t>(bars.sides.size())});
    }
    lines.push_back(bucket);
  }
  return lines;
}

// Any length above zero shows.
std::string bar_of(double length, bool has_unicode) {
  if (length <= 0) return {};
  if (!has_unicode) {
    const auto whole = static_cast<std::size_t>(std::lround(length));
    return whole == 0 ? std::string(1, '.') : std::string(whole, '#');
  }
  constexpr std::array<std::string_view, 8> parts{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  auto eighths = static_cast<std::size_t>(std::max(1L, std::lround(length * 8)));
  std::string bar;
  for (; eighths >= 8; eighths -= 8) bar += "█";
  return bar.append(parts[eighths]);
}

std::string side_summary(const Bars::Side& side, const stats::Metric& metric) {
  if (side.count == 0) return metric.is_time() ? "no times" : "no values";
  return fmt::format("{}, p50 {}, p99 {}", counted(static_cast<std::int64_t>(side.count), "sample"),
                     readable_amount(side.p50_us, metric), readable_amount(side.p99_us, metric));
}

class BarTable {
 public:
  BarTable(const Bars& bars, std::size_t width) : bars_(bars), lines_(with_gaps(bars)) {
    for (std::size_t side = 0; side < bars.sides.size(); ++side) {
      cells_.push_back(bar_cells(lines_, side, bars.sides[side].count));
      for (const BarCell& cell : cells_.back()) tallest_ = std::max(tallest_, cell.share);
    }
    // A narrow screen loses the upper bounds, which the next line repeats, and then the shares.
    constexpr std::size_t shortest = 8;
    has_upper_ = room_for_bar(width) >= shortest;
    has_cumulative_ = room_for_bar(width) >= shortest / 2;
    longest_ = std::clamp<std::size_t>(room_for_bar(width), 1, 60);
  }

  TextTable build(bool has_unicode) const {
    TextTable table;
    table.add_column("from", TextTable::Align::right);
    if (has_upper_) table.add_column("below", TextTable::Align::right);
    for (const Bars::Side& side : bars_.sides) {
      table.add_column("n", TextTable::Align::right);
      if (has_cumulative_) table.add_column("cum", TextTable::Align::right);
      table.add_column(cells_.size() > 1 ? shortened(printable(side.run), longest_ + 3) : "",
                       TextTable::Align::left);
    }
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      std::vector<TextTable::Cell> row{bound_text(lines_[i].lower_us)};
      if (has_upper_) row.emplace_back(bound_text(lines_[i].upper_us));
      for (const std::vector<BarCell>& side : cells_) {
        const BarCell& cell = side[i];
        row.emplace_back(cell.count);
        if (has_cumulative_) row.emplace_back(cell.cumulative, Style::faint);
        row.emplace_back(
            bar_of(cell.share / tallest_ * static_cast<double>(longest_), has_unicode) +
            cell.marks);
      }
      table.add_row(std::move(row));
    }
    return table;
  }

 private:
  std::string bound_text(Number bound) const {
    return bars_.metric.is_time() ? readable_bound(bound.as_real())
                                  : fmt::format("{:.12g}", bound.as_real());
  }

  std::size_t room_for_bar(std::size_t width) const {
    constexpr std::size_t gap = 2;
    std::size_t bound = std::string_view("below").size();
    for (const Bars::Bucket& line : lines_) {
      for (const Number end : {line.lower_us, line.upper_us}) {
        bound = std::max(bound, bound_text(end).size());
      }
    }
    std::size_t taken = has_upper_ ? bound + gap + bound : bound;
    for (const std::vector<BarCell>& side : cells_) {
      std::size_t count = 1;
      std::size_t marks = std::string_view(" p50").size();
      for (const BarCell& cell : side) {
        count = std::max(count, cell.count.size());
        marks = std::max(marks, cell.marks.size());
      }
      taken += gap + count + gap + marks;
      if (has_cumulative_) taken += gap + std::string_view("99.9%").size();
    }
    return (width - std::min(width, taken)) / cells_.size();
  }

  const Bars& bars_;
  std::vector<Bars::Bucket> lines_;
  std::vector<std::vector<BarCell>> cells_;  // By side, then line.
  double tallest_ = 0;
  bool has_upper_ = true;
  bool has_cumulative_ = true;
  std::size_t longest_ = 0;
};

}  // namespace

std::string readable_bound(double microseconds) {
  if (microseconds == 0) return "0";
  if (microseconds < 1) return fmt::format("{:.12g} ns", microseconds * 1e3);
  if (microseconds < 1e3) return fmt::format("{:.12g} us", microseconds);
  if (microseconds < 1e6) return fmt::format("{:.12g} ms", microseconds / 1e3);
  return fmt::format("{:.12g} s", microseconds / 1e6);
}

void write_bars(Output& out, OutputFormat format, const TextTable::Cell& title, const Bars& bars) {
  const bool is_markdown = format == OutputFormat::markdown;
  const std::size_t width = is_markdown ? 100 : out.screen().width.value_or(80);
  const auto write_paragraph = [&](const std::string& text, Style style) {
    const bool must_fit = !is_markdown && out.screen().is_terminal;
    write_line(out, format, must_fit ? shortened(printable(text), width) : text, style);
    if (is_markdown) out.write("\n");
  };
  write_paragraph(is_markdown ? title.published(out) : title.text, Style::strong);
  for (const Bars::Side& side : bars.sides) {
    write_paragraph(
        (bars.sides.size() > 1 ? side.run + ": " : "") + side_summary(side, bars.metric),
        Style::plain);
  }
  if (bars.buckets.empty()) return;
  write_table(out, format, BarTable(bars, width).build(is_markdown || out.screen().has_unicode));
}

}  // namespace latdb
