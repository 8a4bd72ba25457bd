// JMeter's results as XML, which give the same samples and fields as its CSV:
//
//   <testResults version="1.2"><httpSample t="291" ts="1767225600123" s="true" lb="Home" rc="200"/>

#include "src/read/format.hpp"
#include "src/read/syntax/xml_document.hpp"
#include "src/read/tools/jmeter.hpp"

namespace latdb {
namespace {

constexpr std::pair<const char*, const char*> columns_of_attributes[] = {
    {"ts", "timeStamp"},       {"t", "elapsed"},     {"lb", "label"},      {"rc", "responseCode"},
    {"rm", "responseMessage"}, {"tn", "threadName"}, {"s", "success"},     {"by", "bytes"},
    {"sby", "sentBytes"},      {"ng", "grpThreads"}, {"na", "allThreads"}, {"lt", "Latency"},
    {"it", "IdleTime"},        {"ct", "Connect"},    {"hn", "Hostname"}};

// The samples within a sample are its redirects, resources or steps, and its time covers them.
void read_jmeter_xml(Reading& reading) {
  XmlDocument document(reading.input);
  ToolRecord record(reading, {.value = "elapsed", .closed_loop = ClosedLoop::start});
  std::vector<std::string> names;
  std::vector<std::string_view> cells;
  std::string route;
  const auto add = [&](const char* name, std::string_view text) {
    if (text.empty()) return;
    names.emplace_back(name);
    cells.push_back(trim(text));
  };
  for (const pugi::xml_node results : document.root().children("testResults")) {
    for (const pugi::xml_node sample : results.children()) {
      if (sample.type() != pugi::node_element) continue;
      const std::int64_t line = document.line_of(sample);
      if (sample.attribute("sc").as_llong() > 1) {
        reading.reject(line,
                       "the element sums several samples; record each by leaving "
                       "mode=Statistical out of JMeter's properties");
        continue;
      }
      names.clear();
      cells.clear();
      for (const auto& [attribute, column] : columns_of_attributes)
        add(column, sample.attribute(attribute).value());
      add("failureMessage", sample.child("assertionResult").child_value("failureMessage"));
      add("URL", sample.child_value("java.net.URL"));
      map_jmeter_row(record, {names, cells, line}, route);
    }
  }
  record.finish();
}

}  // namespace

extern const Format jmeter_xml_format{"jmeter-xml", "JMeter's results as XML",
                                      [](const Input& input, const ReadOptions&) {
                                        return trim(input.window()).starts_with('<') &&
                                               input.opens_with_mark("<testResults version=");
                                      },
                                      read_jmeter_xml};

}  // namespace latdb
