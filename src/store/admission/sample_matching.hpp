#pragma once

// Telling records that are already stored from new ones that only look like them, by their samples.

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "src/read/sink.hpp"

namespace latdb {

struct SeriesHash {
  SeriesHash() = default;
  explicit SeriesHash(const SeriesKey& key);

  std::uint64_t whole = 0;
  // Without the name, if that is a route. One request gets another as routes are learned, and has
  // its path in `extra`.
  std::uint64_t lasting = 0;
};

struct SampleHash {
  SampleHash(SeriesHash series, const Sample& sample);

  std::uint32_t request;  // Of its series, ts and `extra`, which are not measurements.
  std::uint64_t all;
};

// Stored samples in their order, each of which can be matched once. It takes 16 bytes a sample.
class SampleIndex {
 public:
  struct Match {
    std::optional<std::uint32_t> position;  // Nothing if no equal sample is left.
    bool is_repeated = false;               // Several stored or offered samples are equal to it.
    bool has_namesake = false;              // Without a position: a stored one has its `request`.
    std::uint64_t series = 0;               // With one: the whole hash of the stored sample's.
  };

  // All calls of these two come before the first of take().
  void add(SeriesHash series, SampleHash hash);
  void pass_over() { ++next_position_; }

  // Of equal samples, the earliest is matched first.
  Match take(SampleHash hash);

 private:
  struct Entry {
    std::uint64_t all;
    std::uint32_t request;
    std::uint32_t position;
  };

  std::vector<Entry> entries_;
  std::map<std::uint32_t, std::uint64_t> series_from_;  // By the position of a part's first entry.
  std::vector<bool> is_taken_;                          // Empty until the entries are sorted.
  std::uint32_t next_position_ = 0;
};

// How far offered samples repeat stored ones. Samples that are equal by chance come in any order,
// while those of a stretch that is read again follow one another as they did.
class Resemblance {
 public:
  void add(SeriesHash offered, const Sample& sample, SampleHash hash, SampleIndex::Match match);

  // Whether no other log could have given so many of the same samples in the same order.
  bool is_beyond_chance() const;
  // The same where there are other samples in between, as in a sorted union of two logs or in two
  // greps of one. It holds only for all that was offered: some stretch of a long log would pass by
  // chance.
  bool is_interleaved() const;
  // Whether the matched samples have so many different times, up to five.
  bool has_times(std::size_t count) const { return times_.size() >= count; }
  // Whether the times vary too much for chance before each series' first break. Only variety within
  // a series counts, since every host's quick probe is quick and its slow one slow.
  bool begins_with_variety() const { return further_times_.size() == telling_times - 1; }
  bool is_dated() const { return matched > 0 && undated_ == 0; }

  std::int64_t matched = 0;
  std::int64_t repeated = 0;
  std::int64_t in_order = 0;  // Matched just after the one before in its series, and unlike it.
  std::int64_t breaks = 0;    // Matched anywhere else.

 private:
  static constexpr std::size_t telling_times = 5;

  struct LastMatch {
    std::uint32_t position;
    std::uint64_t hash;
    double time;
    std::optional<double> opening_time;  // That of its series' first match, until a break.
    bool was_offered_last = true;
  };

  // How well the matches follow one another on one side.
  struct Chain {
    void add(bool follows, double last_time, double time);
    bool is_beyond_chance() const;

    std::int64_t links = 0;  // Only where the time changes, since health checks match anywhere.
    std::int64_t gaps = 0;
    std::set<double> times;
  };

  std::unordered_map<std::uint64_t, LastMatch> last_matches_;  // By series.
  std::set<std::pair<std::uint64_t, double>> further_times_;   // Than opening_time, by series.
  Chain stored_chain_;
  Chain offered_chain_;
  Chain common_chain_;  // On both sides at once.
  // Its gaps are namesakes. Two hosts that agree on a request's date and fields by chance mostly
  // differ in its time, and two cuts of one log never do.
  Chain request_chain_;
  std::set<double> times_;
  std::int64_t undated_ = 0;
};

}  // namespace latdb
