// XML, in which --records names the element of a record:
//
//   <suite name="s"><case time="0.1"><failure message="no"/></case></suite>
//
// With --records case, its fields are time, failure, failure_message and suite_name.

#include <deque>

#include "src/read/format.hpp"
#include "src/read/map/mapper.hpp"
#include "src/read/syntax/outer_fields.hpp"
#include "src/read/syntax/xml_document.hpp"

namespace latdb {
namespace {

class XmlReader final : public pugi::xml_tree_walker {
 public:
  explicit XmlReader(Reading& reading)
      : reading_(reading), document_(reading.input), mapper_(reading), outer_(reading.options) {}

  void read() {
    const std::string& wanted = reading_.options.records;
    if (wanted.empty())
      throw Error("{}: name the element of its records with --records", reading_.input.name());
    document_.root().traverse(*this);
    if (!elements_.contains(wanted)) {
      throw Error("{}: no samples: there is no element {}; the elements are {}",
                  reading_.input.name(), in_quotes(wanted),
                  listed(std::vector(elements_.begin(), elements_.end())));
    }
    mapper_.finish();
  }

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    const auto level = static_cast<std::size_t>(depth());
    if (level < outer_sizes_.size()) outer_.shorten_to(outer_sizes_[level]);
    outer_sizes_.resize(level + 1, outer_.size());
    const bool is_record = node.name() == reading_.options.records;
    if (is_record || elements_.size() < 100) elements_.insert(node.name());
    if (is_record) {
      add(node);
    } else if (!node.first_child().empty()) {
      for (const pugi::xml_attribute attribute : node.attributes())
        outer_.add(Field(field_of(node, attribute)), text_cell(attribute.value()),
                   /*is_detail=*/true);
    }
    return true;
  }

 private:
  static std::string field_of(pugi::xml_node element, pugi::xml_attribute attribute) {
    return fmt::format("{:.4096}_{}", element.name(), attribute.name());
  }

  // Of several children with one name, the first counts.
  void add(pugi::xml_node record) {
    std::vector<std::string_view> paths;
    std::vector<Cell> cells;
    const auto append = [&](std::string_view path, std::string_view text) {
      paths.push_back(path);
      cells.push_back(text_cell(trim(text)));
    };
    for (const pugi::xml_attribute attribute : record.attributes())
      append(attribute.name(), attribute.value());
    if (!trim(record.text().get()).empty()) append(record.name(), record.text().get());
    std::set<std::string_view> children;
    std::deque<std::string> names;
    for (const pugi::xml_node child : record.children()) {
      if (child.type() != pugi::node_element || !children.insert(child.name()).second) continue;
      append(child.name(), trim(child.text().get()).empty() ? "true" : child.text().get());
      for (const pugi::xml_attribute attribute : child.attributes()) {
        if (paths.size() <= limits::fields_per_record)
          append(names.emplace_back(field_of(child, attribute)), attribute.value());
      }
    }
    outer_.complete(paths, cells);
    mapper_.set_fields(paths);
    mapper_.add(cells, {{document_.line_of(record), false}});
  }

  Reading& reading_;
  XmlDocument document_;
  Mapper mapper_;
  OuterFields outer_;
  std::vector<std::size_t> outer_sizes_;  // On coming to each level of the element in hand.
  std::set<std::string> elements_;
};

}  // namespace

extern const Format xml_format{"xml", "XML, in which --records names an element",
                               [](const Input& input, const ReadOptions& options) {
                                 return !options.records.empty() &&
                                        trim(input.window()).starts_with('<');
                               },
                               [](Reading& reading) { XmlReader(reading).read(); }};

}  // namespace latdb
