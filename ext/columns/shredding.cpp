#include "ext/columns/shredding.hpp"

#include "ext/columns/json_leaves.hpp"
#include "ext/stats/blob.hpp"

namespace latdb {
namespace {

class Shredder {
 public:
  Shredder(std::size_t size, const FieldFilter& is_wanted)
      : size_(size), is_wanted_(is_wanted), layouts_(size) {}

  bool add(std::size_t row, std::string_view json) {
    if (known_.empty() || !match_layout(json, known_[last_].between, leaves_)) {
      if (!cut_out_leaves(json, leaves_, layout_)) return false;
      last_ = layouts_.token_index(layout_);
      if (last_ == known_.size() && !learn_layout()) return false;
    }
    layouts_.set_token(row, last_);
    for (const auto& [leaf, builder] : known_[last_].targets)
      builder->set(row, leaves_[leaf], json.data() + json.size());
    return true;
  }

  Shreds finish() {
    Shreds shreds{std::move(layouts_.column()), {}};
    for (auto& [name, builder] : builders_) {
      if (builder) shreds.fields.emplace(name, std::move(builder->column()));
    }
    return shreds;
  }

 private:
  struct Target {
    std::size_t leaf;
    FieldColumnBuilder* builder;
  };

  struct Layout {
    std::vector<std::string> between;
    std::vector<Target> targets{};
  };

  bool learn_layout() {
    const std::optional<std::vector<std::string>> names = leaf_names(layout_);
    if (!names || names->size() != leaves_.size()) return false;
    std::vector<Target>& targets =
        known_.emplace_back(Layout{text_between_leaves(layout_)}).targets;
    for (std::size_t leaf = 0; leaf < names->size(); ++leaf) {
      const auto [place, is_new] = builders_.try_emplace((*names)[leaf]);
      std::optional<FieldColumnBuilder>& builder = place->second;
      if (is_new && is_wanted_(place->first)) builder.emplace(size_);
      if (builder) targets.push_back({leaf, &*builder});
    }
    return true;
  }

  std::size_t size_;
  const FieldFilter& is_wanted_;
  FieldColumnBuilder layouts_;
  std::vector<Layout> known_;
  std::size_t last_ = 0;  // The layout of the sample before.
  std::map<std::string, std::optional<FieldColumnBuilder>> builders_;
  std::vector<std::string_view> leaves_;
  std::string layout_;
};

// A layout as the text before each leaf, with the leaf's column. The last has only text.
struct LayoutStep {
  std::string text;
  const FieldColumn* field;
};

std::vector<LayoutStep> steps_of(std::string_view layout, const FieldColumns& fields) {
  const std::optional<std::vector<std::string>> names = leaf_names(layout);
  std::vector<std::string> between = text_between_leaves(layout);
  if (!names || between.size() != names->size() + 1) stats::throw_damaged(stats::BlobKind::block);
  std::vector<LayoutStep> steps;
  for (const std::string& name : *names) {
    const auto field = fields.find(name);
    if (field == fields.end()) stats::throw_damaged(stats::BlobKind::block);
    steps.push_back({std::move(between[steps.size()]), &field->second});
  }
  steps.push_back({std::move(between.back()), nullptr});
  return steps;
}

}  // namespace

Shreds shred(const Texts& extra, std::size_t size, const FieldFilter& is_wanted) {
  Shredder shredder(size, is_wanted);
  for (std::size_t row = 0; row < extra.size(); ++row) {
    if (!extra[row].empty() && !shredder.add(row, extra[row])) return {{}, {}, row};
  }
  return shredder.finish();
}

Texts reassemble(const FieldColumn& layouts, const FieldColumns& fields) {
  std::vector<std::vector<LayoutStep>> steps;
  steps.reserve(layouts.tokens.size());
  for (std::size_t i = 0; i < layouts.tokens.size(); ++i) {
    steps.push_back(steps_of(layouts.tokens[i], fields));
  }
  Texts extra;
  std::string json;
  for (std::size_t row = 0; row < layouts.size(); ++row) {
    // Only a block's last sample can take it past this.
    if (extra.bytes() >= Samples::full_text_bytes) stats::throw_damaged(stats::BlobKind::block);
    json.clear();
    if (layouts.forms[row] == FieldColumn::token) {
      for (const LayoutStep& step : steps[static_cast<std::size_t>(layouts.values[row])]) {
        json += step.text;
        if (step.field != nullptr) step.field->append_json(json, row);
      }
    }
    extra.push(json);
  }
  return extra;
}

}  // namespace latdb
