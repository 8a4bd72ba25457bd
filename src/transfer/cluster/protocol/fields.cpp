#include "src/transfer/cluster/protocol/fields.hpp"

#include <fmt/format.h>

#include "ext/columns/json_leaves.hpp"
#include "src/transfer/cluster/link/server.hpp"

namespace latdb::cluster {
namespace {

// Each push that adds a word sends them all again.
constexpr std::size_t most_words = 2000;
constexpr std::size_t most_word_bytes = 64 << 10;

// In a piece, after a field's first value.
constexpr std::uint8_t in_opening = 1;
constexpr std::uint8_t with_column = 2;

bool misleads(char c) {
  return is_escaped_in_json(c) || c == '{' || c == '}' || c == '[' || c == ']';
}

// As `flat` spells it between quotes, with an escape for whatever could mislead ClickHouse.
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

// Measurements, long texts and the elements of lists would soon outgrow a column, and waste it.
bool may_repeat(const std::string& name, std::string_view value) {
  return !name.ends_with(']') && value.size() <= 200 &&
         (value.front() == '"' || !contains(value, "."));
}

}  // namespace

std::string cell_in_sql(const std::string& field) {
  return fmt::format("visitParamExtractRaw(if(flat = '', extra, flat), {})",
                     literal(with_escapes(field, true)));
}

std::string encode_fields(std::span<const PushedField> fields) {
  RowEncoder out;
  for (const PushedField& field : fields) {
    out(field.name, field.first_value,
        static_cast<std::uint8_t>((field.is_in_opening ? in_opening : 0) |
                                  (field.column != 0 ? with_column : 0)));
    if (field.column != 0) out(field.column, field.words);
  }
  return std::move(out.bytes);
}

std::vector<PushedField> decode_fields(std::string_view bytes) {
  std::vector<PushedField> fields;
  for (RowDecoder in(bytes); in.has_more();) {
    PushedField& field = fields.emplace_back();
    const auto flags = in(field.name, field.first_value).next<std::uint8_t>();
    field.is_in_opening = (flags & in_opening) != 0;
    if ((flags & with_column) != 0) in(field.column, field.words);
  }
  return fields;
}

Flattener::Flattener(const std::vector<PushedField>& known, bool has_codes)
    : last_column_(has_codes ? 0 : code_columns) {
  for (const PushedField& field : known) {
    Known& own = fields_[field.name] = {field};
    last_column_ = std::max<std::size_t>(last_column_, field.column);
    if (!has_codes || !field.is_coded()) continue;
    own.words.emplace();
    for (const std::string& word : field.words) own.words->number_of(word);
  }
}

// Only a field that no earlier sample had can get a column.
Flattener::Known* Flattener::meet(const std::string& name, std::string_view value,
                                  bool is_in_opening) {
  if (const auto known = fields_.find(name); known != fields_.end()) return &known->second;
  if (fields_.size() == most_fields) return nullptr;
  Known& field = fields_[name] = {{{name, {}, is_in_opening}}};
  if (last_column_ < code_columns && may_repeat(name, value)) {
    field.entry.column = static_cast<std::uint8_t>(++last_column_);
    field.words.emplace();
  }
  return &field;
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
    layout.flat_between.push_back(fmt::format("{}\"{}\":", layout.flat_between.empty() ? '{' : ',',
                                              with_escapes(name, true)));
    layout.fields.push_back(meet(name, leaves_[layout.fields.size()], is_in_opening));
  }
  layout.flat_between.emplace_back(names->empty() ? "{}" : "}");
  layout.is_flat = layout.flat_between == layout.between;
  return &layout;
}

std::optional<std::string_view> Flattener::flatten(std::string_view extra, bool is_in_opening,
                                                   Codes& codes) {
  codes = {};
  if (extra.empty()) return extra;
  if (last_ == nullptr || !match_layout(extra, last_->between, leaves_)) {
    last_ = cut_out_leaves(extra, leaves_, text_) ? learn(text_, is_in_opening) : nullptr;
    if (last_ == nullptr) return std::nullopt;
  }
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    Known* const field = last_->fields[i];
    if (field == nullptr) continue;
    if (field->entry.first_value.empty() && leaves_[i] != "null")
      field->entry.first_value = leaves_[i];
    std::optional<TextNumbering>& words = field->words;
    if (!words) continue;
    codes[field->entry.column - 1U] = static_cast<std::uint16_t>(words->number_of(leaves_[i]) + 1);
    if (words->size() > most_words || words->texts().bytes() > most_word_bytes) words.reset();
  }
  text_.clear();
  if (last_->is_flat && std::ranges::all_of(leaves_, is_plain_value)) return text_;
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    text_ += last_->flat_between[i];
    if (is_plain_value(leaves_[i])) {
      text_ += leaves_[i];
    } else {
      ((text_ += '"') += with_escapes(leaf_text(leaves_[i]), false)) += '"';
    }
  }
  return text_ += last_->flat_between.back();
}

std::vector<PushedField> Flattener::fields() const {
  std::vector<PushedField> all;
  all.reserve(fields_.size());
  for (const auto& [name, field] : fields_) {
    std::vector<std::string>& words = all.emplace_back(field.entry).words;
    words.clear();
    for (std::size_t i = 0; field.words && i < field.words->size(); ++i)
      words.emplace_back((*field.words)[i]);
  }
  return all;
}

}  // namespace latdb::cluster
