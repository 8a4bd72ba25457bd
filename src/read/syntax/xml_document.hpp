#pragma once

#include <algorithm>
#include <pugixml.hpp>

#include "src/read/input/input.hpp"

namespace latdb {

// A whole file as XML.
class XmlDocument {
 public:
  // Throws, with the line, if it is not valid.
  explicit XmlDocument(Input& input) : text_(input.whole_text()) {
    const pugi::xml_parse_result result =
        document_.load_buffer(text_.data(), text_.size(),
                              pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8);
    if (result) return;
    const bool is_cut_short = result.offset + 1 >= std::ssize(text_);
    input.fail(line_at(result.offset), is_cut_short
                                           ? "invalid XML: it ends with an element open, as when "
                                             "its writer is still running or was killed"
                                           : "invalid XML: " + lowered(result.description()));
  }

  pugi::xml_node root() const { return document_; }
  // Nodes must be asked about in the file's order.
  std::int64_t line_of(pugi::xml_node node) { return line_at(node.offset_debug()); }

 private:
  std::int64_t line_at(std::ptrdiff_t offset) {
    const std::string_view passed =
        text_.substr(offset_, static_cast<std::size_t>(offset) - offset_);
    offset_ += passed.size();
    return line_ += std::ranges::count(passed, '\n');
  }

  std::string_view text_;
  pugi::xml_document document_;
  std::size_t offset_ = 0;
  std::int64_t line_ = 1;
};

}  // namespace latdb
