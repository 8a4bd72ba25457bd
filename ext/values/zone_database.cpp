#include "ext/values/zone_database.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "ext/base/error.hpp"

namespace latdb {
namespace {

template <typename Function>
void load_function(Function& function, const char* linker_name) {
  static void* const library = dlopen(LATDB_DATE_LIBRARY, RTLD_LAZY);
  function = reinterpret_cast<Function>(library ? dlsym(library, linker_name) : nullptr);
  if (!function) throw Error("a zone by name needs the library {}", LATDB_DATE_LIBRARY);
}

// The library takes only the changes that a zone's file lists, and "slim" files stop in 2007.
bool lists_recent_changes(const ZoneDatabase& database) {
  using namespace date::literals;
  try {
    const date::time_zone* const zone = database.find("America/New_York");
    return zone && database.info_of_moment(zone, date::sys_days(2020_y / 7 / 1)).end <
                       date::sys_days(2021_y / 1 / 1);
  } catch (const std::runtime_error&) {
    return false;
  }
}

ZoneDatabase load_zone_database() {
  ZoneDatabase database{};
  load_function(database.get_tzdb, "_ZN4date8get_tzdbEv");
  load_function(database.current_zone, "_ZN4date12current_zoneEv");
  load_function(database.info_of_moment,
                "_ZNK4date9time_zone13get_info_implENSt6chrono10time_pointINS1_3_V212system_clock"
                "ENS1_8durationIlSt5ratioILl1ELl1EEEEEE");
  load_function(database.info_of_clock,
                "_ZNK4date9time_zone13get_info_implENSt6chrono10time_pointINS_7local_t"
                "ENS1_8durationIlSt5ratioILl1ELl1EEEEEE");
  if (!lists_recent_changes(database)) {
    throw Error(
        "a zone by name needs the full files of tzdata in /usr/share/zoneinfo; install that, or "
        "give an offset such as +05:30");
  }
  return database;
}

}  // namespace

const ZoneDatabase& ZoneDatabase::get() {
  static const ZoneDatabase database = load_zone_database();
  return database;
}

const date::time_zone* ZoneDatabase::find(std::string_view name) const {
  const std::vector<date::time_zone>& zones = get_tzdb().zones;
  const auto found = std::ranges::find(zones, name, &date::time_zone::name);
  return found == zones.end() ? nullptr : &*found;
}

}  // namespace latdb
