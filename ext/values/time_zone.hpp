#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace date {
class time_zone;
}

// A moment is seconds since 1970 UTC. A clock is the same count for what a zone's clocks show, and
// an offset is how many seconds they are ahead of UTC.
namespace latdb {

constexpr int seconds_per_day = 86'400;

// UTC, a fixed offset, or a zone of the system's database, which only such a zone loads. It is
// cheap to copy, and any thread may use it.
class TimeZone {
 public:
  // The moments between two changes of the clocks.
  struct Era {
    double begin;  // The first and last eras have infinite ends.
    double end;
    int offset;
  };

  TimeZone() = default;  // UTC.
  // From "Europe/Berlin", "UTC", "local" or "+05:30". Throws for any other text.
  static TimeZone named(std::string_view name);

  bool operator==(const TimeZone&) const = default;
  bool is_utc() const { return *this == TimeZone(); }
  // Gives the same zone to named() on any machine, so it is never "local".
  std::string name() const;

  Era era_at(double moment) const;
  // That of `first`, and those that follow up to `last`.
  std::vector<Era> eras(double first, double last) const;
  // A time that the clocks show twice, or skip, has the offset from before they changed.
  int offset_of_clock(double clock) const;
  // What an abbreviation means: as this zone uses it within a year of `clock`, or else as all
  // zones do today. Empty if they differ.
  std::optional<int> offset_called(std::string_view abbreviation, double clock) const;

 private:
  const date::time_zone* rules_ = nullptr;
  int fixed_offset_ = 0;  // Where there are no rules.
};

// Whether some zone is called `word` today, as by "CEST" or "IST".
bool is_zone_abbreviation(std::string_view word);
// "+05:30".
std::string format_offset(int offset);

}  // namespace latdb
