#include "ext/values/time_zone.hpp"

#include <date/tz.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <limits>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb {
namespace {

struct Abbreviation {
  std::string_view name;
  std::optional<double> hours{};  // Empty if zones differ.
};

// Those of the zone database, sorted. With a list, the word after a time in any log can be looked
// up without loading that, and means the same on every machine. A test compares the two.
constexpr Abbreviation abbreviations[] = {
    {"ACDT", 10.5}, {"ACST", 9.5}, {"ADT", -3}, {"AEDT", 11}, {"AEST", 10},  {"AKDT", -8},
    {"AKST", -9},   {"AST", -4},   {"AWST", 8}, {"BST", 1},   {"CAT", 2},    {"CDT", {}},
    {"CEST", 2},    {"CET", 1},    {"CST", {}}, {"ChST", 10}, {"EAT", 3},    {"EDT", -4},
    {"EEST", 3},    {"EET", 2},    {"EST", -5}, {"GMT", 0},   {"HDT", -9},   {"HKT", 8},
    {"HST", -10},   {"IDT", 3},    {"IST", {}}, {"JST", 9},   {"KST", 9},    {"MDT", -6},
    {"MEST", 2},    {"MET", 1},    {"MSK", 3},  {"MST", -7},  {"NDT", -2.5}, {"NST", -3.5},
    {"NZDT", 13},   {"NZST", 12},  {"PDT", -7}, {"PKT", 5},   {"PST", {}},   {"SAST", 2},
    {"SST", -11},   {"UTC", 0},    {"WAT", 1},  {"WEST", 1},  {"WET", 0},    {"WIB", 7},
    {"WIT", 9},     {"WITA", 8},   {"Z", 0}};

const Abbreviation* find_abbreviation(std::string_view word) {
  const auto* const found = std::ranges::lower_bound(abbreviations, word, {}, &Abbreviation::name);
  return found != std::end(abbreviations) && found->name == word ? found : nullptr;
}

// Within the years that the library can count.
std::chrono::seconds whole_seconds(double seconds) {
  constexpr double limit = 9e11;
  return std::chrono::seconds(std::llround(std::floor(std::clamp(seconds, -limit, limit))));
}

date::sys_info info_at(const date::time_zone& zone, double moment) {
  return zone.get_info(date::sys_seconds(whole_seconds(moment)));
}

int offset_in(const date::sys_info& info) { return static_cast<int>(info.offset.count()); }

// Null if there is none.
const date::time_zone* find_zone(std::string_view name) {
  const std::vector<date::time_zone>& zones = date::get_tzdb().zones;
  const auto found = std::ranges::find(zones, name, &date::time_zone::name);
  return found == zones.end() ? nullptr : &*found;
}

// The library takes only the changes that a zone's file lists, and "slim" files stop in 2007.
bool has_full_tzdata() {
  constexpr double july_2020 = 1'593'561'600;
  try {
    const date::time_zone* const zone = find_zone("America/New_York");
    return zone != nullptr &&
           info_at(*zone, july_2020).offset != info_at(*zone, july_2020 + 180 * 86'400).offset;
  } catch (const std::runtime_error&) {
    return false;
  }
}

// "+05:30", "-0800" or "+2".
std::optional<int> parse_fixed_offset(std::string_view text) {
  if (!starts_with_one_of(text, "+-")) return std::nullopt;
  std::string digits(text.substr(1));
  if (digits.size() > 3 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  if (!is_digits(digits) || digits.size() > 4) return std::nullopt;
  const int hhmm = std::stoi(digits) * (digits.size() > 2 ? 1 : 100);
  if (hhmm > 1400 || hhmm % 100 > 59) return std::nullopt;
  return (text.front() == '-' ? -1 : 1) * (hhmm / 100 * 3600 + hhmm % 100 * 60);
}

// The zone that `date` would show, by the library's name for it.
const date::time_zone* find_local_zone() {
  if (const char* const variable = std::getenv("TZ")) {
    std::string_view name = variable;
    if (name.starts_with(':')) name.remove_prefix(1);
    if (name != "/etc/localtime") return find_zone(name.empty() ? "UTC" : name);
  }
  const std::time_t now = std::time(nullptr);
  std::tm shown{};
  localtime_r(&now, &shown);
  try {
    // A container may have its host's /etc/localtime, beside a name of its own.
    const date::time_zone* const zone = date::current_zone();
    return offset_in(info_at(*zone, static_cast<double>(now))) == shown.tm_gmtoff ? zone : nullptr;
  } catch (const std::runtime_error&) {
    return std::string_view(shown.tm_zone) == "UTC" ? find_zone("UTC") : nullptr;
  }
}

// What to add to the refusal of `name`.
std::string advice_on_zone(std::string_view name) {
  std::string typed = lowered(name);
  if ((typed.starts_with("gmt") || typed.starts_with("utc")) && parse_fixed_offset(name.substr(3)))
    return "; programs differ on its sign, so give the offset alone, with + for east";
  std::ranges::replace(typed, ' ', '_');
  const std::string city = typed.substr(typed.rfind('/') + 1);
  for (const date::time_zone& zone : date::get_tzdb().zones) {
    const std::string known = lowered(zone.name());
    if (known == typed || known.ends_with('/' + city)) return "; try " + zone.name();
  }
  return find_abbreviation(name) ? "; an abbreviation does not say when the clocks change"
                                 : "; /usr/share/zoneinfo has the names";
}

}  // namespace

TimeZone TimeZone::named(std::string_view name) {
  TimeZone zone;
  if (is_one_of(lowered(name), {"utc", "z"})) return zone;
  if (const std::optional<int> offset = parse_fixed_offset(name)) {
    zone.fixed_offset_ = *offset;
    return zone;
  }
  if (!has_full_tzdata()) {
    throw Error(
        "a zone by name needs the full files of tzdata in /usr/share/zoneinfo; install that, or "
        "give an offset such as +05:30");
  }
  const bool is_local = name == "local" || name == "localtime";
  zone.rules_ = is_local ? find_local_zone() : find_zone(name);
  if (!zone.rules_ && is_local)
    throw Error(
        "--tz local: neither TZ nor /etc/localtime names a zone; give one such as Europe/Berlin");
  if (!zone.rules_) {
    throw Error("--tz takes a zone such as Europe/Berlin, UTC, local or +05:30, not {}{}",
                in_quotes(name), advice_on_zone(name));
  }
  return is_one_of(zone.rules_->name(), {"UTC", "Etc/UTC"}) ? TimeZone() : zone;
}

std::string TimeZone::name() const {
  return rules_ ? rules_->name() : is_utc() ? "UTC" : format_offset(fixed_offset_);
}

TimeZone::Era TimeZone::era_at(double moment) const {
  constexpr double endless = std::numeric_limits<double>::infinity();
  if (!rules_) return {-endless, endless, fixed_offset_};
  const date::sys_info info = info_at(*rules_, moment);
  const auto begin = static_cast<double>(info.begin.time_since_epoch().count());
  const auto end = static_cast<double>(info.end.time_since_epoch().count());
  constexpr double no_change_beyond = 1e11;  // The library ends time in the year 32767.
  Era era{begin, end, offset_in(info)};
  if (begin < -no_change_beyond) era.begin = -endless;
  if (end > no_change_beyond) era.end = endless;
  return era;
}

std::vector<TimeZone::Era> TimeZone::eras(double first, double last) const {
  std::vector<Era> all{era_at(first)};
  while (all.back().end < last) all.push_back(era_at(all.back().end));
  return all;
}

int TimeZone::offset_of_clock(double clock) const {
  if (!rules_) return fixed_offset_;
  const date::local_seconds shown(whole_seconds(clock));
  return offset_in(rules_->get_info(shown).first);
}

std::optional<int> TimeZone::offset_called(std::string_view abbreviation, double clock) const {
  if (rules_) {
    for (const int days : {0, -1, 1, -91, 91, -182, 182, -365, 365}) {
      const date::sys_info info = info_at(*rules_, clock + days * seconds_per_day);
      if (info.abbrev == abbreviation) return offset_in(info);
    }
  }
  const Abbreviation* const known = find_abbreviation(abbreviation);
  if (!known || !known->hours) return std::nullopt;
  return static_cast<int>(*known->hours * 3600);
}

bool is_zone_abbreviation(std::string_view word) { return find_abbreviation(word) != nullptr; }

std::string format_offset(int offset) {
  const int minutes = std::abs(offset) / 60;
  return fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace latdb
