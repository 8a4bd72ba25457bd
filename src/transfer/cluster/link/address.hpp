#pragma once

#include <string>

namespace latdb::cluster {

// A database on one node: clickhouse://HOST[:PORT]/DATABASE, or clickhouse+https://...
struct Address {
  // Throws without repeating `text`, which may hold a password.
  static Address parse(const std::string& text);

  std::string url() const;
  std::string http_url() const { return (is_secure ? "https://" : "http://") + node + '/'; }

  bool is_secure = false;
  std::string node;      // HOST:PORT.
  std::string database;  // Only letters, digits, _ and -.
};

}  // namespace latdb::cluster
