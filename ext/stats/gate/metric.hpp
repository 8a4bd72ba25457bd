// What a series measures, which decides how it is judged and how its figures read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace latdb::stats {

struct SizeUnit {
  std::string_view name;
  double bytes;
};
constexpr std::array<SizeUnit, 7> size_units{{{"B", 1},
                                              {"kB", 1e3},
                                              {"MB", 1e6},
                                              {"GB", 1e9},
                                              {"KiB", 0x1p10},
                                              {"MiB", 0x1p20},
                                              {"GiB", 0x1p30}}};

// The bytes in a unit of that name, in any case.
std::optional<double> parse_size_unit(std::string_view name);

struct Metric {
  enum class Kind : std::uint8_t { time, count, rate, number, size };
  enum class Better : std::uint8_t { lower, higher, unknown };

  Kind kind = Kind::time;
  Better better = Better::lower;
  double unit_bytes = 1;  // Of a size.

  // Higher is better in a rate, lower in the rest, and of a mere number it is unknown.
  static Metric of(Kind kind, double unit_bytes = 1);
  // "time", "count", "rate", "number" or a unit of size, and then perhaps ":higher" or ":lower".
  static std::optional<Metric> parse(std::string_view text);
  std::string text() const;

  bool is_time() const { return kind == Kind::time; }
  bool prefers_higher() const { return better == Better::higher; }
  // 1 if a rise is taken as worse, and -1 if a fall is.
  double sign() const { return prefers_higher() ? -1 : 1; }
};

// Takes ":higher" or ":lower" off the end of `text`, if it is there.
std::optional<Metric::Better> take_direction(std::string_view& text);

}  // namespace latdb::stats
