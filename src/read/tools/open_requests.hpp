#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace latdb {

// A request of which a Rails log has told the start.
struct RailsRequest {
  std::int64_t line = 0;
  double start_s = 0;
  bool is_running = false;  // It has reached its controller.
  // Each is empty where it is in doubt.
  std::string method{};
  std::string url{};
  std::string client{};
  std::string date{};
  std::string action{};
};

// The unfinished requests whose lines have the same process and tags. Only the first line of each
// says which request it is. Where a later line could belong to several, they all lose whatever
// differs among them, so none is ever given another's path.
class OpenRequests {
 public:
  // How long a request may take to reach its controller, with the rounding of its start.
  static constexpr double most_wait_s = 5;

  // With `has_id` the tags name one request, which is then never too old for its lines.
  explicit OpenRequests(bool has_id) : has_id_(has_id) {}

  void start(RailsRequest request);
  void reach_controller(std::string_view action, std::int64_t line);
  // The request for `path` will not reach one.
  void find_no_route(std::string_view path);
  // Removes and returns the request that took `duration_s`, if any can have.
  std::optional<RailsRequest> complete(double duration_s);

  // The oldest first.
  const std::vector<RailsRequest>& requests() const { return requests_; }

 private:
  // Those that may have started within `age_s` of the latest start, with their differences erased.
  std::vector<RailsRequest*> confound(bool is_running, double age_s);

  bool has_id_;
  double latest_start_s_ = 0;
  std::vector<RailsRequest> requests_;
};

}  // namespace latdb
