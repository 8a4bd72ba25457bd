#include "src/read/tools/tool_record.hpp"

#include "ext/base/limits.hpp"
#include "src/read/sniff/planner.hpp"

namespace latdb {

namespace {

Dialect as_tools(Dialect dialect) {
  dialect.is_tools = true;
  return dialect;
}

}  // namespace

ToolRecord::ToolRecord(Reading& reading, Dialect dialect)
    : reading_(reading),
      value_(reading.options.value.empty() ? dialect.value : reading.options.value),
      mapper_(reading, as_tools(std::move(dialect))) {
  if (!reading.options.columns.empty() || !reading.options.regex.empty()) {
    throw Error("{}: the {} format has fixed fields, so --columns and --regex do not apply",
                reading.input.name(), reading.receipt.format);
  }
  if (!reading.options.event.empty()) {
    throw Error("{}: --event is for profiles, and this is {} output", reading.input.name(),
                reading.receipt.format);
  }
}

bool ToolRecord::is_value(std::string_view field) const {
  return is_tools_value(Field(field), value_, reading_.options);
}

void ToolRecord::start(std::int64_t line) {
  origin_ = {{line, false}};
  outcome_ = Outcome::success;
  cells_.clear();
}

void ToolRecord::append(std::string_view field, const Cell& cell, Declared declared) {
  if (cells_.size() == limits::fields_per_record)
    reading_.input.fail_too_many_fields(origin_.position.line);
  const std::size_t index = cells_.size();
  if (index == slots_.size()) slots_.emplace_back();
  Slot& slot = slots_[index];
  if (slot.path != field || slot.declared != declared) {
    slot.path = field;
    slot.declared = declared;
    fields_told_.reset();
  }
  cells_.push_back(
      {cell.kind, cell.text.empty() ? std::string_view() : slot.text = cell.text, cell.number});
}

void ToolRecord::add(std::optional<std::int64_t> count) {
  if (fields_told_ != cells_.size()) {
    paths_.clear();
    declared_.clear();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      paths_.emplace_back(slots_[i].path);
      declared_.push_back(slots_[i].declared);
    }
    mapper_.set_fields(paths_, declared_);
    fields_told_ = cells_.size();
  }
  origin_.outcome = outcome_;
  origin_.count = count;
  mapper_.add(cells_, origin_);
}

}  // namespace latdb
