#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ext/values/quantity.hpp"

namespace latdb {

// The unit of every weight that is time.
constexpr std::string_view time_weight_unit = "ns";

// Weighted call stacks of one event. Equal frames, and equal stacks, are held once.
class Profile {
 public:
  using FrameId = std::uint32_t;  // An index of frames().
  struct Frame {
    std::string name;
    std::string file;
  };
  // What the profiler says of the whole execution: the columns of profile_summary.
  struct Summary {
    std::optional<Number> total_ms;
    std::optional<Number> cpu_ms;
    std::optional<Number> allocated_objects;
    std::optional<Number> gc_count_minor;
    std::optional<Number> gc_count_major;
  };

  // So that the views can add to any sum of weights without overflow.
  static constexpr std::int64_t most_weight = 9'000'000'000'000'000'000;

  // `origin` names the profile in the errors for what passes a limit.
  explicit Profile(std::string origin) : origin_(std::move(origin)) {}

  FrameId frame(std::string_view name, std::string_view file = {});
  // Adds `weight`, which is not negative, to the stack of `frames`, root first.
  void add(std::span<const FrameId> frames, std::int64_t weight);
  // Multiplies every weight.
  void scale(double factor);
  // Throws if no stack may have that many frames.
  void check_depth(std::size_t depth) const;

  const std::string& origin() const { return origin_; }
  // May include some that no stack holds.
  const std::vector<Frame>& frames() const { return frames_; }
  // Stacks are numbered in order of first appearance.
  std::size_t stack_count() const { return weights_.size(); }
  std::span<const FrameId> stack(std::size_t index) const;
  std::int64_t weight(std::size_t index) const { return weights_[index]; }
  std::int64_t total_weight() const { return total_weight_; }

  std::string event;
  std::string unit;
  Summary summary;

 private:
  // Finds numbered things by their hash, and leaves holding and comparing them to its owner.
  class Index {
   public:
    // The number of the thing for which `is_wanted` holds. A new thing gets the next number.
    template <typename IsWanted>
    std::uint32_t number_of(std::size_t hash, IsWanted is_wanted);

   private:
    std::vector<std::size_t> hashes_;
    std::vector<std::uint32_t> slots_;  // A number plus one, or zero.
  };

  std::string origin_;
  std::vector<Frame> frames_;
  Index frame_index_;
  std::size_t frame_bytes_ = 0;
  std::vector<FrameId> steps_;          // The frames of all stacks, one after another.
  std::vector<std::size_t> starts_{0};  // Of each stack in steps_, and of the next.
  std::vector<std::int64_t> weights_;
  Index stack_index_;
  std::int64_t total_weight_ = 0;
};

// The nearest whole nanoseconds to a number of `unit`, if that is not negative and fits a weight.
std::optional<std::int64_t> parse_nanoseconds(std::string_view number, Unit unit);
// Milliseconds to one decimal, with halves going up.
Number rounded_milliseconds(std::int64_t nanoseconds);

}  // namespace latdb
