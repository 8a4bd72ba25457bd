#include "src/transfer/cluster/link/address.hpp"

#include <re2/re2.h>

#include "ext/base/error.hpp"

namespace latdb::cluster {

Address Address::parse(const std::string& text) {
  if (text.find_first_of("@?") != std::string::npos) {
    throw Error(
        "a cluster's URL takes no user, password or options; set CLICKHOUSE_USER and "
        "CLICKHOUSE_PASSWORD");
  }
  const RE2 form(R"(clickhouse(\+https?)?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?/([\w-]+)/?)");
  std::string suffix;
  std::string port;
  Address address;
  if (!RE2::FullMatch(text, form, &suffix, &address.node, &port, &address.database)) {
    throw Error(
        "write a cluster's URL as clickhouse://HOST:8123/DATABASE or "
        "clickhouse+https://HOST:8443/DATABASE; the database's name takes letters, digits, _ and "
        "-");
  }
  address.scheme = suffix.empty()      ? Scheme::plain
                   : suffix == "+http" ? Scheme::http
                                       : Scheme::https;
  address.node += !port.empty() ? port : address.scheme == Scheme::https ? ":8443" : ":8123";
  return address;
}

std::string Address::url() const {
  const char* const suffix = scheme == Scheme::plain  ? ""
                             : scheme == Scheme::http ? "+http"
                                                      : "+https";
  return fmt::format("clickhouse{}://{}/{}", suffix, node, database);
}

bool Address::is_loopback() const {
  return RE2::FullMatch(node,
                        R"((?i)(localhost|127(\.(1?\d?\d|2[0-4]\d|25[0-5])){3}|\[::1\]):\d+)");
}

}  // namespace latdb::cluster
