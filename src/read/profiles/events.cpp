#include "src/read/profiles/events.hpp"

#include <algorithm>

namespace latdb {
namespace {

std::optional<std::size_t> find_event(std::span<const std::string> events, std::string_view name) {
  auto found = std::find(events.begin(), events.end(), name);
  if (found == events.end()) {
    const auto has_stem = [&](std::string_view event) { return event_stem(event) == name; };
    if (std::count_if(events.begin(), events.end(), has_stem) != 1) return std::nullopt;
    found = std::find_if(events.begin(), events.end(), has_stem);
  }
  return static_cast<std::size_t>(found - events.begin());
}

}  // namespace

std::size_t choose_event(Reading& reading, std::span<const std::string> events,
                         std::optional<std::size_t> usual) {
  const std::string& file = reading.input.name();
  const std::string& wanted = reading.options.event;
  if (!wanted.empty()) {
    if (const std::optional<std::size_t> found = find_event(events, wanted)) return *found;
    throw Error("{}: --event {} does not single out one of its events: {}", file, in_quotes(wanted),
                listed(events));
  }
  if (events.size() == 1) return 0;
  if (!usual) {
    throw Error(
        "{}: it has several events, which cannot be added together; choose one with "
        "--event: {}",
        file, listed(events));
  }
  std::vector<std::string> others(events.begin(), events.end());
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(*usual));
  reading.note(fmt::format("read {}; --event chooses another: {}", events[*usual], listed(others)));
  return *usual;
}

std::string_view event_stem(std::string_view event) {
  const std::string_view first = event.substr(0, event.find_first_of(":/"));
  const bool is_pmu = first == "cpu" || first.find('_') != std::string_view::npos;
  if (!is_pmu || !event.substr(first.size()).starts_with('/')) return first;
  event.remove_prefix(first.size() + 1);
  event = event.substr(0, event.find_first_of(":/,"));
  return event.empty() || event.find('=') != std::string_view::npos ? first : event;
}

std::string unsymbolised_name(std::string_view binary) {
  if (binary.starts_with('[')) return std::string(binary);
  binary.remove_prefix(binary.rfind('/') + 1);
  return fmt::format("[{}]", binary.empty() ? "unknown" : binary);
}

}  // namespace latdb
