// The text of `perf script`: for each sample a heading, its frames from the leaf, and a blank line.
//
//   ingest 16019  1172.532959:    1003009 cpu-clock:
//               11a4 tokenize+0x11 (/opt/app/ingest)
//               1289 main+0x9 (/opt/app/ingest)

#include <algorithm>
#include <set>
#include <utility>

#include "ext/base/limits.hpp"
#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"
#include "src/read/profiles/events.hpp"
#include "src/read/profiles/perf_line.hpp"
#include "src/read/profiles/profile.hpp"

namespace latdb {
namespace {

bool is_perf_data(const Input& input) { return input.first_bytes().starts_with("PERFILE2"); }

// Lines that are no sample: --header, and what --show-mmap-events and the like add.
bool is_perf_remark(std::string_view line) {
  return line.starts_with('#') || line.find("PERF_RECORD_") != std::string_view::npos;
}

// The later lines of an SQL statement also have a tab, and may begin with a word such as `a`.
bool has_padded_address(std::string_view line) {
  constexpr std::size_t tab_and_address = 17;
  const std::size_t start = line.find_first_not_of("\t ");
  const std::size_t end = line.find(' ', start);
  return line.starts_with('\t') &&
         (end == tab_and_address || (end >= start + 4 && is_digit(line[start])));
}

bool is_perf_script(const Input& input, const ReadOptions&) {
  if (is_perf_data(input)) return true;
  constexpr int most_lines = 200;
  int lines = 0;
  int frames = 0;
  bool has_name = false;
  for (std::string_view rest = input.window(); !rest.empty() && lines < most_lines;) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (trim(line).empty() || is_perf_remark(line)) continue;
    ++lines;
    std::optional<PerfFrame> frame = parse_perf_frame(line);
    const bool is_in_graph = frame.has_value();
    const PerfHeading heading = frame ? PerfHeading() : parse_perf_heading(line);
    if (!frame) frame = heading.frame;
    if (!frame) continue;
    ++frames;
    // A padded column of numbers has the same shape, but neither a binary nor a symbol.
    const std::string_view symbol = frame->symbol;
    has_name = has_name || frame->binary.starts_with('/') || frame->binary.starts_with('[') ||
               (((is_in_graph && has_padded_address(line)) ||
                 (heading.has_time && !heading.event.empty())) &&
                symbol.size() > 3 && !is_digit(symbol.front()) && !parse_unit(symbol) &&
                symbol.find('\t') == std::string_view::npos);
  }
  return has_name && frames * 3 >= lines;
}

bool is_clock_event(std::string_view event) {
  return is_one_of(event_stem(event), {"cpu-clock", "task-clock"});
}

class PerfScriptReader {
 public:
  explicit PerfScriptReader(Reading& reading) : reading_(reading), lines_(reading.input) {}

  Profile read() {
    while (const std::optional<std::string_view> line = lines_.next()) read_line(*line);
    end_last_sample();
    if (!has_frames_) {
      throw Error(
          "{}: no stacks: no sample has an address; print them with perf script -F +ip,+sym",
          reading_.input.name());
    }
    const std::size_t chosen = choose_event(reading_, events_, usual_event());
    if (events_[chosen] == unnamed_event) {
      reading_.note(
          "the samples name no event, so all count as one; perf script -F +event names it");
    } else if (is_clock_event(events_[chosen]) && profiles_[chosen].unit != time_weight_unit) {
      reading_.note("the samples were counted; perf script -F +period gives their time");
    }
    return std::move(profiles_[chosen]);
  }

 private:
  static constexpr std::string_view unnamed_event = "events";

  // The sample being read.
  struct Open {
    std::int64_t line = 0;
    bool is_evident = false;
    bool has_graph = false;
    bool is_bad = false;
    std::string command;
    std::string event;
    std::optional<std::int64_t> period;
  };

  void read_line(std::string_view line) {
    const std::int64_t number = lines_.position().line;
    if (trim(line).empty()) {
      graphs_end_blank_ = graphs_end_blank_ || (open_ && open_->has_graph);
      return end_sample();
    }
    if (const std::optional<PerfFrame> frame = parse_perf_frame(line)) {
      if (!open_) open_.emplace(Open{}).line = number;
      if (has_evident_headings_ && !open_->is_evident)
        spoil(open_->line, "frames follow no sample's heading");
      // Above a call graph, the heading's address is that of the data.
      if (!std::exchange(open_->has_graph, true)) frames_.clear();
      return add_frame(*frame);
    }
    if (is_perf_remark(line)) return read_remark(line);

    const PerfHeading heading = parse_perf_heading(line);
    // What -F srcline, insn and iregs add to a frame or a sample.
    if (open_ && !frames_.empty() && line.starts_with(' ') && !heading.has_time && !heading.frame &&
        (!heading.is_evident() || open_->has_graph)) {
      return;
    }
    if (open_ && open_->has_graph && !heading.is_evident() && has_evident_headings_) {
      if (!lines_.position().unterminated)
        spoil(number, "expected a frame, not " + in_quotes(line));
      return void(last_frame_is_whole_ = false);
    }
    end_sample();
    open_ = {number,
             heading.has_time || heading.period || heading.frame || is_event(heading),
             false,
             false,
             std::string(heading.command),
             std::string(heading.event),
             heading.period};
    if (heading.frame) add_frame(*heading.frame);
  }

  // perf's own "Warning:" has the shape of an event.
  static bool is_event(const PerfHeading& heading) {
    return !heading.event.empty() && !is_one_of(heading.event, {"Warning", "Error"});
  }

  void read_remark(std::string_view line) {
    reading_.skip(lines_.position().line);
    for (const auto& [label, key] : {std::pair{"# hostname :", "host"},
                                     {"# captured on", "date"},
                                     {"# cmdline :", "command"}}) {
      if (line.starts_with(label))
        reading_.receipt.context[key] = trim(line.substr(line.find(':') + 1));
    }
  }

  void spoil(std::int64_t line, std::string_view cause) {
    if (open_ && !std::exchange(open_->is_bad, true)) reading_.reject(line, cause);
  }

  Profile& profile_of(const Open& sample) {
    const std::string_view event = sample.event.empty() ? unnamed_event : sample.event;
    const auto index = static_cast<std::size_t>(std::find(events_.begin(), events_.end(), event) -
                                                events_.begin());
    if (index < events_.size()) return profiles_[index];
    if (index == limits::events_per_profile) {
      reading_.input.fail(sample.line, fmt::format("more events than the limit of {}", index));
    }
    events_.emplace_back(event);
    Profile& profile = profiles_.emplace_back(reading_.input.name());
    profile.event = event == unnamed_event && !sample.period ? "samples" : event;
    profile.unit = unit_of(sample);
    return profile;
  }

  static std::string_view unit_of(const Open& sample) {
    if (!sample.period) return "samples";
    return is_clock_event(sample.event) ? time_weight_unit : "count";
  }

  void add_frame(const PerfFrame& frame) {
    if (!open_ || open_->is_bad) return;
    Profile& profile = profile_of(*open_);
    frames_.push_back(frame.symbol.empty()
                          ? profile.frame(unsymbolised_name(frame.binary), frame.binary)
                          : profile.frame(frame.symbol, frame.binary));
    profile.check_depth(frames_.size());
    frames_name_binary_ = frames_name_binary_ || frame.names_binary;
    last_frame_is_whole_ =
        !lines_.position().unterminated || frame.names_binary || !frames_name_binary_;
  }

  void end_sample() {
    std::optional<Open> sample = std::exchange(open_, std::nullopt);
    if (sample && !sample->is_bad) add_sample(*sample);
    frames_.clear();
  }

  void add_sample(const Open& sample) {
    if (!sample.is_evident && frames_.empty()) return reading_.skip(sample.line);
    has_evident_headings_ = has_evident_headings_ || sample.is_evident;
    Profile& profile = profile_of(sample);
    if (profile.unit != unit_of(sample)) {
      return reading_.reject(sample.line,
                             "some samples of this event have a period, and some none");
    }
    if (!frames_.empty()) {
      has_frames_ = true;
      roots_.emplace(profile.event, frames_.back());
    } else {
      frames_.push_back(profile.frame(unsymbolised_name({})));
    }
    // The suffix keeps a program apart from a function of the same name.
    if (!sample.command.empty()) frames_.push_back(profile.frame(sample.command + " (command)"));
    std::reverse(frames_.begin(), frames_.end());
    profile.add(frames_, sample.period.value_or(1));
  }

  // An editor may have removed the last blank line, so a stack also counts as whole if it reaches
  // a frame in which another ended.
  void end_last_sample() {
    if (!open_) return;
    bool is_whole = last_frame_is_whole_;
    if (frames_.empty()) {
      is_whole = !lines_.position().unterminated && !(open_->is_evident && graphs_end_blank_);
    } else if (open_->has_graph && graphs_end_blank_) {
      is_whole = is_whole && roots_.contains({profile_of(*open_).event, frames_.back()});
      if (is_whole) reading_.note("no blank line ends the last sample; the file may be cut short");
    }
    if (!is_whole) spoil(lines_.position().line, "the profile is cut short in its last sample");
    end_sample();
  }

  // A clock, or else cycles, which are the nearest thing to time.
  std::optional<std::size_t> usual_event() const {
    for (const std::string_view stem : {"cpu-clock", "task-clock", "cycles", "cpu-cycles"}) {
      const auto has_stem = [&](std::string_view event) { return event_stem(event) == stem; };
      const auto count = std::count_if(events_.begin(), events_.end(), has_stem);
      if (count > 1) break;
      if (count == 1)
        return static_cast<std::size_t>(std::find_if(events_.begin(), events_.end(), has_stem) -
                                        events_.begin());
    }
    return std::nullopt;
  }

  Reading& reading_;
  LineReader lines_;
  std::vector<std::string> events_;
  std::vector<Profile> profiles_;  // One for each of events_.
  std::optional<Open> open_;
  std::vector<Profile::FrameId> frames_;  // Of the open sample, leaf first.
  bool last_frame_is_whole_ = true;
  // What the samples so far show of the file's layout.
  bool has_frames_ = false;
  bool has_evident_headings_ = false;
  bool graphs_end_blank_ = false;
  bool frames_name_binary_ = false;
  std::set<std::pair<std::string, Profile::FrameId>> roots_;  // By event.
};

void read_perf_script(Reading& reading) {
  if (is_perf_data(reading.input)) {
    throw Error(
        "{}: this is perf's own binary file; latdb reads the text that perf script prints from it",
        reading.input.name());
  }
  reading.sink.add_profile(PerfScriptReader(reading).read());
}

}  // namespace

extern const Format perf_script_format{"perf-script", "The output of perf script", is_perf_script,
                                       read_perf_script, Format::Holds::profile};

}  // namespace latdb
