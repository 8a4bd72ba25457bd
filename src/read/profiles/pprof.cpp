// pprof's protocol buffer, as profile.proto in github.com/google/pprof defines it. Its parts refer
// to each other by id and may come in any order.

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <protozero/pbf_reader.hpp>
#include <unordered_map>

#include "ext/base/limits.hpp"
#include "ext/values/timestamp.hpp"
#include "src/read/format.hpp"
#include "src/read/input/text_decoder.hpp"
#include "src/read/profiles/events.hpp"
#include "src/read/profiles/profile.hpp"

namespace latdb {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// The numbers of the fields that are read.
namespace proto {
constexpr std::uint32_t sample_type = 1, sample = 2, mapping = 3, location = 4, function = 5,
                        string_table = 6, drop_frames = 7, keep_frames = 8, time_nanos = 9,
                        duration_nanos = 10, period_type = 11, period = 12,
                        default_sample_type = 14, last_field = 16;
constexpr std::uint32_t id = 1;  // Of a mapping, location or function.
constexpr std::uint32_t type_name = 1, type_unit = 2;
constexpr std::uint32_t sample_location = 1, sample_value = 2;
constexpr std::uint32_t mapping_file = 5, mapping_build_id = 6;
constexpr std::uint32_t location_mapping = 2, location_line = 4, line_function = 1;
constexpr std::uint32_t function_name = 2, function_system_name = 3, function_file = 4;
}  // namespace proto

bool holds_bytes(const pbf_reader& reader) {
  return reader.wire_type() == pbf_wire_type::length_delimited;
}

// The integer fields of a message, by number. Those that it lacks are 0.
using ProtoIntegers = std::array<std::uint64_t, proto::last_field + 1>;
ProtoIntegers integers_of(pbf_reader message) {
  ProtoIntegers integers{};
  while (message.next()) {
    if (message.wire_type() == pbf_wire_type::varint && message.tag() < integers.size()) {
      const std::uint32_t field = message.tag();
      integers[field] = message.get_uint64();
    } else {
      message.skip();
    }
  }
  return integers;
}

// Calls `use` with each message or string that is the field `number` of `message`.
template <typename Use>
void for_each_part(pbf_reader message, std::uint32_t number, Use use) {
  while (message.next(number, pbf_wire_type::length_delimited)) use(message.get_message());
}

// The format has no signature, but its messages open with control characters that text lacks.
bool is_pprof(const Input& input, const ReadOptions&) {
  const std::string_view bytes = input.first_bytes();
  try {
    int messages = 0;
    for (pbf_reader file(bytes.data(), bytes.size()); file.next();) {
      const std::uint32_t field = file.tag();
      if (field > proto::last_field) return false;
      if (!holds_bytes(file)) {
        file.skip();
        continue;
      }
      const protozero::data_view view = file.get_view();
      const std::string_view part(view.data(), view.size());
      if (field == proto::string_table || part.find_first_of("\x08\x10") == std::string_view::npos)
        continue;
      const bool is_type = field == proto::sample_type || field == proto::period_type;
      if (integers_of(pbf_reader(view))[proto::type_unit] != 0 && is_type) return true;
      if (++messages == 4) return true;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return false;
}

// A function's name as pprof matches it against the frames to drop: without a leading dot, and up
// to the first parenthesis that is no part of the name.
std::string without_parameters(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  std::size_t open = name.find('(');
  while (open != std::string_view::npos &&
         (name.substr(open).starts_with("(anonymous namespace)") ||
          (name.substr(0, open).ends_with("operator") && name.substr(open).starts_with("()")))) {
    open = name.find('(', open + 1);
  }
  return std::string(name.substr(0, open));
}

class PprofReader {
 public:
  PprofReader(Reading& reading, std::string_view bytes)
      : reading_(reading), file_(bytes.data(), bytes.size()), profile_(reading.input.name()) {}

  Profile read() {
    header_ = integers_of(file_);
    for_each_part(file_, proto::string_table, [&](pbf_reader text) {
      strings_.emplace_back(text.data().data(), text.length());
    });
    if (strings_.empty() || !strings_.front().empty()) damaged("its table of strings is missing");
    choose_sample_type();
    read_functions();
    for_each_part(file_, proto::location, [&](pbf_reader location) { read_location(location); });
    for_each_part(file_, proto::sample, [&](pbf_reader sample) { read_sample(sample); });

    if (const auto duration = static_cast<std::int64_t>(header_[proto::duration_nanos]);
        duration > 0) {
      profile_.summary.total_ms = rounded_milliseconds(duration);
    }
    if (const auto start = static_cast<std::int64_t>(header_[proto::time_nanos]); start > 0) {
      reading_.receipt.context["date"] = format_timestamp(static_cast<double>(start) / 1e9);
    }
    if (has_unsymbolised_)
      reading_.note("code without symbols is named after its binary, in brackets");
    return std::move(profile_);
  }

 private:
  struct Step {
    Profile::FrameId frame;
    bool is_dropped;  // It matches the profile's drop_frames.
  };

  [[noreturn]] void damaged(std::string_view cause) const {
    throw Error("{}: the profile is cut short or corrupt: {}", profile_.origin(), cause);
  }

  std::string text(std::uint64_t index) {
    if (index >= strings_.size()) damaged(fmt::format("string {} is missing", index));
    const std::string_view bytes = strings_[index];
    // Many parts may name one long string.
    if ((text_bytes_ += bytes.size()) > limits::document_bytes) {
      throw Error("{}: its names add up to more than the limit of {} MiB", profile_.origin(),
                  limits::document_bytes / limits::mebibyte);
    }
    if (std::none_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) != 0; })) {
      return std::string(bytes);
    }
    std::string decoded;
    TextDecoder({}).decode(bytes, true, decoded);
    return decoded;
  }

  template <typename Map>
  const typename Map::mapped_type& find(const Map& parts, std::uint64_t id,
                                        std::string_view kind) const {
    const auto found = parts.find(id);
    if (found == parts.end()) damaged(fmt::format("{} {} is missing", kind, id));
    return found->second;
  }

  template <typename Map>
  void define(Map& parts, std::uint64_t id, typename Map::mapped_type part, std::string_view kind) {
    if (!parts.emplace(id, std::move(part)).second) {
      damaged(fmt::format("{} {} is defined twice", kind, id));
    }
  }

  // Time if there is any. Otherwise as pprof chooses: the declared default, or else the last.
  void choose_sample_type() {
    std::vector<std::string> names;
    std::vector<std::string> units;
    const std::string preferred = text(header_[proto::default_sample_type]);
    std::size_t usual = 0;
    int best_merit = 0;
    for_each_part(file_, proto::sample_type, [&](pbf_reader message) {
      if (names.size() == limits::events_per_profile) {
        throw Error("{}: more sample types than the limit of {}", profile_.origin(), names.size());
      }
      const ProtoIntegers type = integers_of(message);
      names.push_back(text(type[proto::type_name]));
      units.push_back(text(type[proto::type_unit]));
      const int merit = (parse_unit(units.back()) ? 2 : 0) + (names.back() == preferred ? 1 : 0);
      if (merit >= best_merit) usual = names.size() - 1;
      best_merit = std::max(best_merit, merit);
    });
    if (names.empty()) damaged("it has no sample type");
    type_count_ = names.size();
    chosen_type_ = choose_event(reading_, names, usual);
    profile_.event = names[chosen_type_];
    profile_.unit = units[chosen_type_].empty() ? "count" : units[chosen_type_];
    if (const std::optional<Unit> unit = parse_unit(profile_.unit)) {
      weigh_as_time(1, *unit);
    } else if (best_merit < 2 && profile_.event == "samples") {
      weigh_by_period();
    }
  }

  // Counts of samples are time if the profile says how long a sample stands for.
  void weigh_by_period() {
    for_each_part(file_, proto::period_type, [&](pbf_reader message) {
      const ProtoIntegers type = integers_of(message);
      const std::optional<Unit> unit = parse_unit(text(type[proto::type_unit]));
      if (!unit || header_[proto::period] == 0) return;
      profile_.event = text(type[proto::type_name]);
      weigh_as_time(header_[proto::period], *unit);
      reading_.note(fmt::format("each sample counts as its period, {} {}", header_[proto::period],
                                unit_name(*unit)));
    });
  }

  void weigh_as_time(std::uint64_t amount, Unit unit) {
    const std::optional<std::int64_t> scale = parse_nanoseconds(std::to_string(amount), unit);
    if (!scale) damaged("its period is too long");
    if (*scale == 0) return;  // Picoseconds stay what they are.
    scale_ = *scale;
    profile_.unit = time_weight_unit;
  }

  std::unique_ptr<RE2> pattern(std::uint32_t field) {
    const std::string source = text(header_[field]);
    if (source.empty()) return nullptr;
    auto compiled = std::make_unique<RE2>(source, RE2::Quiet);
    if (!compiled->ok()) damaged("its pattern of frames to drop or keep is invalid");
    return compiled;
  }

  void read_functions() {
    for_each_part(file_, proto::mapping, [&](pbf_reader message) {
      const ProtoIntegers mapping = integers_of(message);
      text(mapping[proto::mapping_build_id]);  // It may be all that a cut has taken.
      const std::string binary = text(mapping[proto::mapping_file]);
      define(mappings_, mapping[proto::id], profile_.frame(unsymbolised_name(binary), binary),
             "mapping");
    });
    const std::unique_ptr<RE2> drop = pattern(proto::drop_frames);
    const std::unique_ptr<RE2> keep = pattern(proto::keep_frames);
    for_each_part(file_, proto::function, [&](pbf_reader message) {
      const ProtoIntegers function = integers_of(message);
      std::string name = text(function[proto::function_name]);
      if (name.empty()) name = text(function[proto::function_system_name]);
      const std::string file = text(function[proto::function_file]);
      const auto matches = [&](const std::unique_ptr<RE2>& wanted) {
        return wanted && RE2::FullMatch(without_parameters(name), *wanted);
      };
      const Step step{profile_.frame(name.empty() ? unsymbolised_name({}) : name, file),
                      matches(drop) && !matches(keep)};
      define(functions_, function[proto::id], step, "function");
    });
  }

  // A location with several lines is an inlined call, innermost first.
  void read_location(pbf_reader message) {
    std::vector<Step> steps;
    for_each_part(message, proto::location_line, [&](pbf_reader line) {
      const std::uint64_t function = integers_of(line)[proto::line_function];
      if (function != 0) steps.push_back(find(functions_, function, "function"));
    });
    const ProtoIntegers location = integers_of(message);
    if (steps.empty()) {
      const auto mapping = mappings_.find(location[proto::location_mapping]);
      steps.push_back(
          {mapping == mappings_.end() ? profile_.frame(unsymbolised_name({})) : mapping->second,
           false});
      has_unsymbolised_ = true;
    }
    define(locations_, location[proto::id], std::move(steps), "location");
  }

  // A repeated integer may be packed or not.
  template <typename Use>
  static void for_each_integer(pbf_reader message, std::uint32_t number, Use use) {
    while (message.next(number)) {
      if (holds_bytes(message)) {
        for (const std::uint64_t integer : message.get_packed_uint64()) use(integer);
      } else if (message.wire_type() == pbf_wire_type::varint) {
        use(message.get_uint64());
      } else {
        message.skip();
      }
    }
  }

  void read_sample(pbf_reader sample) {
    ++samples_;
    std::size_t values = 0;
    std::int64_t value = 0;
    for_each_integer(sample, proto::sample_value, [&](std::uint64_t each) {
      if (values++ == chosen_type_) value = static_cast<std::int64_t>(each);
    });
    if (values != type_count_) {
      damaged(fmt::format("sample {} has {} values for {} types", samples_, values, type_count_));
    }
    if (value < 0) {
      throw Error("{}: sample {} is negative, as in a difference of two profiles; ingest the two",
                  profile_.origin(), samples_);
    }
    if (value > Profile::most_weight / scale_)
      damaged(fmt::format("sample {} is too large", samples_));

    steps_.clear();
    for_each_integer(sample, proto::sample_location, [&](std::uint64_t id) {
      const std::vector<Step>& steps = find(locations_, id, "location");
      steps_.insert(steps_.end(), steps.begin(), steps.end());
      profile_.check_depth(steps_.size());
    });
    // Inlining lets a small file spell out stacks of any size.
    if ((steps_read_ += steps_.size()) > limits::document_bytes) {
      throw Error("{}: its samples hold more frames than the limit of {}", profile_.origin(),
                  with_commas(limits::document_bytes));
    }
    // A dropped frame takes its callees with it, unless only dropped frames lead to it.
    frames_.clear();
    bool is_in_program = false;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (step->is_dropped && is_in_program) break;
      is_in_program = is_in_program || !step->is_dropped;
      frames_.push_back(step->frame);
    }
    if (value > 0) profile_.add(frames_, value * scale_);
  }

  Reading& reading_;
  pbf_reader file_;
  Profile profile_;
  ProtoIntegers header_{};
  std::vector<std::string_view> strings_;
  std::size_t text_bytes_ = 0;
  std::size_t type_count_ = 0;
  std::size_t chosen_type_ = 0;
  std::int64_t scale_ = 1;  // The weight of a value of 1.
  std::unordered_map<std::uint64_t, Profile::FrameId> mappings_;
  std::unordered_map<std::uint64_t, Step> functions_;
  std::unordered_map<std::uint64_t, std::vector<Step>> locations_;
  bool has_unsymbolised_ = false;
  std::int64_t samples_ = 0;
  std::size_t steps_read_ = 0;
  std::vector<Step> steps_;  // Of one sample, leaf first.
  std::vector<Profile::FrameId> frames_;
};

void read_pprof(Reading& reading) {
  const std::string bytes = reading.input.whole_bytes();
  try {
    reading.sink.add_profile(PprofReader(reading, bytes).read());
  } catch (const protozero::end_of_buffer_exception&) {
    throw Error("{}: the profile is cut short or corrupt: a field runs past its end",
                reading.input.name());
  } catch (const protozero::exception& error) {
    throw Error("{}: the profile is corrupt: {}", reading.input.name(), error.what());
  }
}

}  // namespace

extern const Format pprof_format{"pprof", "pprof profiles", is_pprof, read_pprof,
                                 Format::Holds::profile};

}  // namespace latdb
