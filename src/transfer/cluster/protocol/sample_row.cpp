#include "src/transfer/cluster/protocol/sample_row.hpp"

#include <fmt/format.h>

#include <cmath>

#include "ext/columns/json_leaves.hpp"

namespace latdb::cluster {
namespace {

// In `exact`. Any other value is what an integer has above its Float64, which is at most 1,024.
constexpr std::int16_t whole_real = INT16_MAX;

// The end of the integers is rounded to 2^63, which no int64_t holds.
std::uint64_t integer_bits(double real) {
  return real < 0x1p63 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(real))
                       : std::uint64_t{1} << 63;
}

std::int16_t what_is_lost(Number value) {
  const double real = value.as_real();
  if (!value.is_integer()) return Number::narrowest(real).is_integer() ? whole_real : 0;
  if (std::abs(real) < 0x1p53) return 0;
  return static_cast<std::int16_t>(static_cast<std::uint64_t>(value.bits()) - integer_bits(real));
}

bool misleads(char c) {
  return is_escaped_in_json(c) || c == '{' || c == '}' || c == '[' || c == ']';
}

std::string with_escapes(std::string_view text, bool is_key) {
  std::string spelled;
  for (const char c : text) {
    if (misleads(c) || (is_key && (c == ',' || c == ':'))) {
      spelled += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      spelled += c;
    }
  }
  return spelled;
}

// `value` is a leaf.
bool is_plain_value(std::string_view value) {
  return value.front() != '"' ||
         std::none_of(value.begin() + 1, value.end() - 1, [](char c) { return misleads(c); });
}

}  // namespace

double stored_real(const Numbers& numbers, std::size_t row) {
  return numbers.has(row) ? numbers.at(row).as_real() : std::numeric_limits<double>::quiet_NaN();
}

void write_sample(RowEncoder& out, const Columns& samples, std::size_t row) {
  std::array<double, real_columns> reals{};
  std::array<std::int16_t, real_columns> lost{};
  bool is_exact = true;
  for (std::size_t column = 0; column < real_columns; ++column) {
    const Numbers& numbers = samples.numbers[column];
    reals[column] = stored_real(numbers, row);
    if (numbers.has(row)) is_exact &= (lost[column] = what_is_lost(numbers.at(row))) == 0;
  }
  out.bytes.append(reinterpret_cast<const char*>(reals.data()), sizeof reals);
  out(samples[SampleColumn::failed].has(row),
      std::string_view(reinterpret_cast<const char*>(lost.data()), is_exact ? 0 : sizeof lost),
      samples.extra[row]);
}

std::optional<Number> exact_number(double real, std::string_view exact, std::size_t column) {
  if (std::isnan(real)) return std::nullopt;
  std::int16_t lost = 0;
  if (exact.size() == real_columns * sizeof lost)
    std::memcpy(&lost, exact.data() + column * sizeof lost, sizeof lost);
  if (lost == 0) return Number::narrowest(real);
  if (lost == whole_real) return Number::real(real);
  return Number::integer(
      static_cast<std::int64_t>(integer_bits(real) + static_cast<std::uint64_t>(lost)));
}

std::string flat_key(std::string_view text) { return with_escapes(text, true); }
std::string flat_text(std::string_view text) { return with_escapes(text, false); }

std::string encode_fields(std::span<const FieldEntry> fields) {
  RowEncoder out;
  for (const FieldEntry& field : fields) out(field.name, field.first_value, field.is_in_opening);
  return std::move(out.bytes);
}

std::vector<FieldEntry> decode_fields(std::string_view bytes) {
  std::vector<FieldEntry> fields;
  for (RowDecoder in(bytes); in.has_more();) {
    FieldEntry& field = fields.emplace_back();
    in(field.name, field.first_value, field.is_in_opening);
  }
  return fields;
}

Flattener::Flattener(const std::vector<FieldEntry>& known) {
  for (const FieldEntry& field : known) fields_.emplace(field.name, field);
}

const Flattener::Layout* Flattener::learn(const std::string& text, bool is_in_opening) {
  if (const auto known = layouts_.find(text); known != layouts_.end()) return &known->second;
  const std::optional<std::vector<std::string>> names = leaf_names(text);
  if (!names || names->size() != leaves_.size()) return nullptr;
  constexpr std::size_t most_layouts = 256;
  if (layouts_.size() == most_layouts) layouts_.clear();
  Layout& layout = layouts_[text];
  layout.between = text_between_leaves(text);
  for (const std::string& name : *names) {
    layout.flat_between.push_back(
        fmt::format("{}\"{}\":", layout.flat_between.empty() ? '{' : ',', flat_key(name)));
    if (fields_.size() < most_fields)
      fields_.try_emplace(name, FieldEntry{name, {}, is_in_opening});
    const auto field = fields_.find(name);
    const bool is_open = field != fields_.end() && field->second.first_value.empty();
    layout.unvalued.push_back(is_open ? &field->second : nullptr);
  }
  layout.flat_between.emplace_back(names->empty() ? "{}" : "}");
  layout.is_flat = layout.flat_between == layout.between;
  return &layout;
}

std::optional<std::string_view> Flattener::flatten(std::string_view extra, bool is_in_opening) {
  if (extra.empty()) return extra;
  if (last_ == nullptr || !match_layout(extra, last_->between, leaves_)) {
    last_ = cut_out_leaves(extra, leaves_, text_) ? learn(text_, is_in_opening) : nullptr;
    if (last_ == nullptr) return std::nullopt;
  }
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    FieldEntry* const field = last_->unvalued[i];
    if (field != nullptr && field->first_value.empty() && leaves_[i] != "null")
      field->first_value = leaves_[i];
  }
  text_.clear();
  if (last_->is_flat && std::ranges::all_of(leaves_, is_plain_value)) return text_;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    text_ += last_->flat_between[i];
    if (is_plain_value(leaves_[i])) {
      text_ += leaves_[i];
    } else {
      ((text_ += '"') += flat_text(leaf_text(leaves_[i]))) += '"';
    }
  }
  return text_ += last_->flat_between.back();
}

std::vector<FieldEntry> Flattener::fields() const {
  std::vector<FieldEntry> all;
  all.reserve(fields_.size());
  for (const auto& [name, field] : fields_) all.push_back(field);
  return all;
}

}  // namespace latdb::cluster
