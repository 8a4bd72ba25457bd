#include "src/formats/plain_records.hpp"

namespace latdb {
namespace {

// Empty where the mapper has more to do than take the text.
std::string_view plain_name(std::string_view text) { return text; }
std::string_view plain_name(const Cell& cell) {
  return cell.kind == Cell::Kind::string ? trim(cell.text) : std::string_view();
}

}  // namespace

std::optional<PlainRecords> PlainRecords::of(const Layout& layout, const ReadOptions& options) {
  if (!layout.wall_column) return std::nullopt;
  PlainRecords plain;
  plain.wall_ = *layout.wall_column;
  plain.wall_unit_ = layout.wall_unit;
  for (std::size_t i = 0; i < layout.uses.size(); ++i) {
    const Layout::Use use = layout.uses[i];
    if (use == Layout::Use::kernel) {
      const std::optional<Unit> unit = (*layout.fields)[i].unit;
      plain.kernel_ = i;
      plain.kernel_unit_ = unit ? unit : options.unit;
    } else if (use == Layout::Use::seq_len) {
      plain.seq_len_ = i;
    } else if (use == Layout::Use::sample_id) {
      plain.sample_id_ = i;
    } else if (use == Layout::Use::name) {
      plain.name_ = i;
    } else if (use != Layout::Use::wall) {
      return std::nullopt;
    }
  }
  return plain;
}

template <typename AnyCell>
[[gnu::flatten]] bool PlainRecords::add_any(std::span<const AnyCell> cells, Sink& sink) {
  const auto read_whole = [&](std::size_t column, std::optional<std::int64_t>& target) {
    const std::optional<std::int64_t> whole = whole_number(cells[column]);
    if (whole) target = *whole;
    return whole.has_value();
  };
  if (name_) key_.name = plain_name(cells[*name_]);
  if (key_.name.empty() || !read_whole_time(cells[wall_], wall_unit_, sample_.wall_us) ||
      (seq_len_ && !read_whole(*seq_len_, key_.seq_len)) ||
      (kernel_ && !read_whole_time(cells[*kernel_], kernel_unit_, sample_.kernel_us)) ||
      (sample_id_ && !read_whole(*sample_id_, sample_.sample_id))) {
    return false;
  }
  sink.add(sink.series(key_), sample_);
  return true;
}

bool PlainRecords::add(std::span<const std::string_view> cells, Sink& sink) {
  return add_any(cells, sink);
}

bool PlainRecords::add(std::span<const Cell> cells, Sink& sink) { return add_any(cells, sink); }

}  // namespace latdb
