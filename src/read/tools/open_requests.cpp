#include "src/read/tools/open_requests.hpp"

#include <algorithm>

namespace latdb {

void OpenRequests::start(RailsRequest request) {
  // More than a server has threads. The oldest are those that never ended.
  constexpr std::size_t most = 256;
  if (requests_.size() == most) requests_.erase(requests_.begin());
  latest_start_s_ = request.start_s;
  requests_.push_back(std::move(request));
}

std::vector<RailsRequest*> OpenRequests::confound(bool is_running, double age_s) {
  std::vector<RailsRequest*> found;
  for (RailsRequest& request : requests_) {
    if (request.is_running == is_running && (has_id_ || request.start_s + age_s >= latest_start_s_))
      found.push_back(&request);
  }
  for (const auto field : {&RailsRequest::method, &RailsRequest::url, &RailsRequest::client,
                           &RailsRequest::date, &RailsRequest::action}) {
    const auto differs = [&](RailsRequest* other) {
      return other->*field != found.front()->*field;
    };
    if (std::ranges::none_of(found, differs)) continue;
    for (RailsRequest* const request : found) (request->*field).clear();
  }
  return found;
}

// Of several, the latest goes on. An earlier one may be for a mounted application, which logs no
// more, and is soon too old to raise doubt.
void OpenRequests::reach_controller(std::string_view action, std::int64_t line) {
  const std::vector<RailsRequest*> waiting = confound(false, most_wait_s);
  if (waiting.empty()) start({line, latest_start_s_});
  RailsRequest& request = waiting.empty() ? requests_.back() : *waiting.back();
  request.is_running = true;
  request.action = action;
  if (!waiting.empty()) request.line = waiting.front()->line;
}

void OpenRequests::find_no_route(std::string_view path) {
  const auto found = std::ranges::find_if(requests_, [&](const RailsRequest& request) {
    return !request.is_running && request.url.substr(0, request.url.find('?')) == path;
  });
  if (found != requests_.end()) requests_.erase(found);
}

// Of several, the earliest goes, so that what is left raises doubt for as long as any of them
// could.
std::optional<RailsRequest> OpenRequests::complete(double duration_s) {
  std::vector<RailsRequest*> found = confound(true, duration_s + most_wait_s);
  // The log may have been filtered down to first and last lines.
  if (found.empty()) found = confound(false, duration_s + most_wait_s);
  if (found.empty()) return std::nullopt;
  RailsRequest request = std::move(*found.front());
  requests_.erase(requests_.begin() + (found.front() - requests_.data()));
  return request;
}

}  // namespace latdb
