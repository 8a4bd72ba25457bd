#pragma once

#include <date/tz.h>

// The system's zones, through Howard Hinnant's date library. That is loaded on first use, since
// linking it would add a twelfth to the time in which every command starts.
namespace latdb {

struct ZoneDatabase {
  // Throws if the library or the zones are not installed.
  static const ZoneDatabase& get();

  // The library's functions of these names. A member takes its object first.
  const date::tzdb& (*get_tzdb)();
  const date::time_zone* (*current_zone)();
  date::sys_info (*info_of_moment)(const date::time_zone*, date::sys_seconds);
  date::local_info (*info_of_clock)(const date::time_zone*, date::local_seconds);

  // Null if there is none.
  const date::time_zone* find(std::string_view name) const;
};

}  // namespace latdb
