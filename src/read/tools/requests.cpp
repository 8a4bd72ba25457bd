#include "src/read/tools/requests.hpp"

#include "src/read/routes/path.hpp"

namespace latdb {

void name_request(ToolRecord& record, std::string_view field, std::string_view url,
                  std::string& buffer) {
  assign_route(buffer, url, record.options().routes);
  record.route(field, buffer, /*is_served=*/false);
  // A user's `name` for the request is beside its URL, and would be taken for the series'.
  if (field != "name" && path_start(url) != std::string_view::npos)
    record.detail(field, string_cell(url));
  record.offer("path", path_of(buffer));
}

Outcome outcome_without_response(std::string_view error) {
  // Go's errors quote the URL first, and that may hold any word.
  const std::size_t after_url = error.find("\": ");
  const std::string cause =
      lowered(error.substr(after_url == std::string_view::npos ? 0 : after_url));
  for (const std::string_view sign : {"timeout", "timed out", "deadline exceeded"}) {
    if (cause.find(sign) != std::string::npos) return Outcome::unanswered;
  }
  return Outcome::undone;
}

}  // namespace latdb
