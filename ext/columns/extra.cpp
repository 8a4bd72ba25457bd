#include "ext/columns/extra.hpp"

#include "ext/base/error.hpp"
#include "ext/columns/json_leaves.hpp"
#include "ext/stats/blob.hpp"

namespace latdb {
namespace {

class Cutter {
 public:
  Cutter(Columns& batch, const FieldFilter& is_wanted) : batch_(batch), is_wanted_(is_wanted) {
    batch.layouts.resize(batch.size());
  }

  bool cut(std::size_t row, std::string_view json) {
    if (last_ == nullptr || !match_layout(json, last_->between, leaves_)) {
      if (!cut_out_leaves(json, leaves_, layout_)) return false;
      const std::uint32_t token = batch_.layouts.tokens.number_of(layout_);
      const auto [place, is_new] = known_.try_emplace(token, Layout{token});
      last_ = &place->second;
      if (is_new && !learn(*last_)) return false;
    }
    batch_.layouts.set(row, {FieldColumn::token, last_->token});
    for (const auto& [leaf, field] : last_->targets)
      field->set(row, field->entry_for(leaves_[leaf]));
    return true;
  }

 private:
  struct Layout {
    std::uint32_t token;
    std::vector<std::string> between{};
    std::vector<std::pair<std::size_t, FieldColumn*>> targets{};  // With the place of their leaf.
  };

  bool learn(Layout& layout) {
    const std::optional<std::vector<std::string>> names = leaf_names(layout_);
    if (!names || names->size() != leaves_.size()) return false;
    layout.between = text_between_leaves(layout_);
    for (std::size_t leaf = 0; leaf < names->size(); ++leaf) {
      const auto [place, is_new] = fields_.try_emplace((*names)[leaf]);
      if (is_new && is_wanted_(place->first))
        (place->second = &batch_.fields[place->first])->resize(batch_.size());
      if (place->second != nullptr) layout.targets.emplace_back(leaf, place->second);
    }
    return true;
  }

  Columns& batch_;
  const FieldFilter& is_wanted_;
  std::map<std::uint32_t, Layout> known_;
  Layout* last_ = nullptr;                      // That of the row before.
  std::map<std::string, FieldColumn*> fields_;  // Null if it is not wanted.
  std::vector<std::string_view> leaves_;
  std::string layout_;
};

// A layout, made ready to be filled in.
struct Template {
  Template(std::string_view layout, const FieldColumns& all)
      : between(text_between_leaves(layout)) {
    const std::optional<std::vector<std::string>> names = leaf_names(layout);
    if (!names || between.size() != names->size() + 1) stats::throw_damaged(stats::BlobKind::block);
    for (const std::string& name : *names) {
      const auto field = all.find(name);
      if (field == all.end()) stats::throw_damaged(stats::BlobKind::block);
      fields.push_back(&field->second);
    }
  }

  [[gnu::flatten]] char* write(std::size_t row, char* out) const {
    for (std::size_t i = 0; i < fields.size(); ++i)
      out = fields[i]->write_json(row, copy_text(between[i], out));
    return copy_text(between.back(), out);
  }

  std::vector<std::string> between;
  std::vector<const FieldColumn*> fields;
};

std::size_t longest_json(const FieldColumn& field) {
  std::size_t longest = 22;  // A sign, a point and the digits of 64 bits.
  for (std::size_t i = 0; i < field.tokens.size(); ++i)
    longest = std::max(longest, field.tokens[i].size());
  return longest;
}

}  // namespace

std::optional<std::size_t> cut_extra(Columns& batch, const FieldFilter& is_wanted) {
  if (batch.extra.bytes() == 0) return std::nullopt;
  Cutter cutter(batch, is_wanted);
  for (std::size_t row = 0; row < batch.extra.size(); ++row) {
    if (!batch.extra[row].empty() && !cutter.cut(row, batch.extra[row])) return row;
  }
  return std::nullopt;
}

void cut_stored_extra(Columns& batch, const FieldFilter& is_wanted) {
  if (const std::optional<std::size_t> row = cut_extra(batch, is_wanted))
    throw Error("the extra of the sample with id {} is not a JSON object", batch.ids[*row]);
}

Texts printed_extra(const Columns& batch, std::size_t most_bytes) {
  if (batch.layouts.size() == 0) return batch.extra;
  std::size_t longest_leaves = 0;
  for (const auto& [name, field] : batch.fields) longest_leaves += longest_json(field);
  std::vector<std::optional<Template>> templates(batch.layouts.tokens.size());
  Texts printed;
  for (std::size_t row = 0; row < batch.size(); ++row) {
    if (printed.bytes() >= most_bytes) stats::throw_damaged(stats::BlobKind::block);
    if (!batch.extra[row].empty() || batch.layouts.forms[row] != FieldColumn::token) {
      printed.push(batch.extra[row]);
      continue;
    }
    const std::string_view layout = batch.layouts.token_at(row);
    std::optional<Template>& known = templates[static_cast<std::size_t>(batch.layouts.values[row])];
    const Template& form = known ? *known : known.emplace(layout, batch.fields);
    printed.end_text(form.write(row, printed.start_text(layout.size() + longest_leaves)));
    // The first row shows about how much room all will need.
    if (row == 0)
      printed.reserve(batch.size(),
                      std::min(printed.bytes() * 9 / 8, std::size_t{512}) * batch.size());
  }
  return printed;
}

[[gnu::flatten]] std::vector<std::uint32_t> extra_sizes(const Columns& batch, RowList rows) {
  std::vector<std::uint32_t> sizes(rows.size());
  for (std::size_t i = 0; batch.layouts.size() > 0 && i < rows.size(); ++i)
    sizes[i] = static_cast<std::uint32_t>(batch.layouts.json_size(rows[i]));
  for (const auto& [name, field] : batch.fields) {
    for (std::size_t i = 0; field.size() > 0 && i < rows.size(); ++i) {
      // Each leaf takes the place of one character of the layout.
      if (const std::size_t size = field.json_size(rows[i]))
        sizes[i] += static_cast<std::uint32_t>(size - 1);
    }
  }
  for (std::size_t i = 0; batch.extra.bytes() > 0 && i < rows.size(); ++i) {
    if (const std::size_t size = batch.extra[rows[i]].size())
      sizes[i] = static_cast<std::uint32_t>(size);
  }
  return sizes;
}

}  // namespace latdb
