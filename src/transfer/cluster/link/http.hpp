#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ext/base/error.hpp"

namespace latdb::cluster {

// No whole answer came.
class HttpFailure : public Error {
 public:
  enum class Kind : std::uint8_t { connection, silence, certificate };

  HttpFailure(Kind of_kind, std::string_view cause) : Error("{}", cause), kind(of_kind) {}
  Kind kind;
};

struct Credentials {
  std::string user;
  std::string password;
};

// A connection through libcurl, for one thread at a time. The library is loaded when the first is
// made, since linking it would double the time of a local report.
class Http {
 public:
  struct Request {
    std::string url;
    std::string_view body;
    bool is_direct;     // No proxy may see it.
    double patience_s;  // How long the other side may be silent.
    // Asked after each such silence, if there is one. True starts the wait again.
    std::function<bool()> is_still_working{};
  };

  explicit Http(Credentials credentials);

  // Passes the answer's body to `take` bit by bit, and returns its status.
  long post(const Request& request, const std::function<void(std::string_view)>& take);
  // `text` as part of a URL.
  std::string escaped(std::string_view text) const;

 private:
  Credentials credentials_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace latdb::cluster
