#pragma once

#include <cstdint>
#include <string>

namespace latdb::cluster {

// A database on one node: clickhouse://HOST[:PORT]/DATABASE, or with +https or +http.
struct Address {
  // `plain` is HTTP too, but the user has not agreed to what that exposes.
  enum class Scheme : std::uint8_t { plain, http, https };

  // Throws without repeating `text`, which may hold a password.
  static Address parse(const std::string& text);

  std::string url() const;
  std::string http_url() const {
    return (scheme == Scheme::https ? "https://" : "http://") + node + '/';
  }
  bool is_loopback() const;
  bool may_get_password() const { return scheme != Scheme::plain || is_loopback(); }

  Scheme scheme = Scheme::plain;
  std::string node;      // HOST:PORT.
  std::string database;  // Only letters, digits, _ and -.
};

}  // namespace latdb::cluster
