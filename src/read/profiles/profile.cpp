#include "src/read/profiles/profile.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ext/base/error.hpp"
#include "ext/base/limits.hpp"

namespace latdb {

template <typename IsWanted>
std::uint32_t Profile::Index::number_of(std::size_t hash, IsWanted is_wanted) {
  const auto first_slot = [this](std::size_t at, auto is_end) -> std::uint32_t& {
    for (;; ++at) {
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == 0 || is_end(slot - 1)) return slot;
    }
  };
  if (hashes_.size() * 2 >= slots_.size()) {
    slots_.assign(std::max<std::size_t>(slots_.size() * 2, 16), 0);
    for (std::uint32_t number = 0; number < hashes_.size(); ++number) {
      first_slot(hashes_[number], [](std::uint32_t) { return false; }) = number + 1;
    }
  }
  std::uint32_t& slot = first_slot(
      hash, [&](std::uint32_t number) { return hashes_[number] == hash && is_wanted(number); });
  if (slot == 0) {
    hashes_.push_back(hash);
    slot = static_cast<std::uint32_t>(hashes_.size());
  }
  return slot - 1;
}

Profile::FrameId Profile::frame(std::string_view name, std::string_view file) {
  const std::hash<std::string_view> hash;
  const FrameId id = frame_index_.number_of(hash(name) + 31 * hash(file), [&](FrameId other) {
    return frames_[other].name == name && frames_[other].file == file;
  });
  if (id < frames_.size()) return id;
  frame_bytes_ += name.size() + file.size();
  if (id == limits::distinct_frames || frame_bytes_ > limits::frame_name_bytes) {
    throw Error("{}: more distinct frames than the limit of {}, or of {} MiB of names", origin_,
                with_commas(limits::distinct_frames), limits::frame_name_bytes / limits::mebibyte);
  }
  frames_.push_back({std::string(name), std::string(file)});
  return id;
}

void Profile::scale(double factor) {
  total_weight_ = 0;
  for (std::int64_t& weight : weights_)
    total_weight_ += weight = std::llround(static_cast<double>(weight) * factor);
}

void Profile::check_depth(std::size_t depth) const {
  if (depth > limits::stack_depth) {
    throw Error("{}: a stack is deeper than the limit of {} frames", origin_,
                with_commas(limits::stack_depth));
  }
}

void Profile::add(std::span<const FrameId> frames, std::int64_t weight) {
  check_depth(frames.size());
  if (weight > most_weight - total_weight_) {
    throw Error("{}: the weights add up to more than the limit of 9e18", origin_);
  }
  total_weight_ += weight;
  const std::string_view bytes(reinterpret_cast<const char*>(frames.data()), frames.size_bytes());
  const std::size_t index = stack_index_.number_of(
      std::hash<std::string_view>()(bytes),
      [&](std::size_t other) { return std::ranges::equal(stack(other), frames); });
  if (index == weights_.size()) {
    if (steps_.size() + frames.size() > limits::frames_per_profile) {
      throw Error("{}: the distinct stacks hold more frames than the limit of {}", origin_,
                  with_commas(limits::frames_per_profile));
    }
    steps_.insert(steps_.end(), frames.begin(), frames.end());
    starts_.push_back(steps_.size());
    weights_.push_back(0);
  }
  weights_[index] += weight;
}

std::span<const Profile::FrameId> Profile::stack(std::size_t index) const {
  return std::span(steps_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
}

std::optional<std::int64_t> parse_nanoseconds(std::string_view number, Unit unit) {
  // A number of nanoseconds read as microseconds stays as it is, and so exact.
  const bool is_scaled = unit != Unit::ns;
  const std::optional<Number> amount = parse_duration(number, is_scaled ? unit : Unit::us);
  if (!amount) return std::nullopt;
  const std::int64_t scale = is_scaled ? 1000 : 1;
  const double real = amount->as_real() * static_cast<double>(scale);
  if (real < 0 || real > static_cast<double>(Profile::most_weight)) return std::nullopt;
  return amount->is_integer() ? amount->as_integer() * scale : std::llround(real);
}

Number rounded_milliseconds(std::int64_t nanoseconds) {
  const std::int64_t tenths = (nanoseconds / 50'000 + 1) / 2;
  return Number::real(static_cast<double>(tenths) / 10);
}

}  // namespace latdb
