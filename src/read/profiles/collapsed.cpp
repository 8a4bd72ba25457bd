// Collapsed ("folded") stacks, as flame-graph tools take them: frames from the root, and a weight.
//
//   main;load;tokenize 30

#include "src/read/profiles/collapsed.hpp"

#include <algorithm>
#include <cmath>

#include "src/read/format.hpp"
#include "src/read/input/line_reader.hpp"

namespace latdb {
namespace {

struct FoldedLine {
  std::string_view stack;
  std::string_view weight;
};

// Parts a line at its last word, if that is a number.
std::optional<FoldedLine> part_folded_line(std::string_view line) {
  line = trim(line);
  const std::size_t start = line.find_last_of(" \t") + 1;
  if (!parse_number(line.substr(start))) return std::nullopt;
  return FoldedLine{trim(line.substr(0, start)), line.substr(start)};
}

// Ruby has frames such as "#<Class:Foo>#new", so not every '#' starts a comment.
bool is_folded_comment(std::string_view line) {
  return line.starts_with('#') && !line.starts_with("#<");
}

// async-profiler's "[main tid=123]" and py-spy's `process 12:"python app.py"`.
bool names_thread_or_process(std::string_view root) {
  return (root.starts_with('[') && root.ends_with(']') && root.find("tid=") != root.npos) ||
         (root.starts_with("process ") && root.find(":\"") != root.npos);
}

// Logs and tables have lines with semicolons that end in a number too, but theirs start with a
// time, an address or a key, or put a space after the semicolon.
bool looks_like_frames(std::string_view stack) {
  const std::size_t end = stack.find(';');
  if (end == std::string_view::npos) return false;
  const std::string_view root = stack.substr(0, end);
  const std::string_view word = root.substr(0, root.find(' '));
  return end + 1 < stack.size() && stack[end + 1] != ' ' &&
         (root.find_first_of("=\"") == std::string_view::npos || names_thread_or_process(root)) &&
         std::any_of(word.begin(), word.end(), [](char c) {
           return (is_letter(c) && c != 'T' && c != 'Z') || c == '?' || (c & 0x80) != 0;
         });
}

bool is_collapsed(const Input& input, const ReadOptions&) {
  std::vector<std::string_view> lines = opening_lines(input, 200);
  std::erase_if(lines, is_folded_comment);
  const std::string name = input.name().substr(input.name().rfind('/') + 1);
  // Stacks of one frame look like any list of names and numbers.
  bool has_frames =
      name.find(".folded") != std::string::npos || name.find(".collapsed") != std::string::npos;
  std::size_t stacks = 0;
  for (const std::string_view line : lines) {
    const std::optional<FoldedLine> parts = part_folded_line(line);
    // The header of a table.
    if (!parts && !has_frames && line.find(';') != std::string_view::npos) return false;
    if (!parts || parts->stack.empty()) continue;
    ++stacks;
    has_frames = has_frames || looks_like_frames(parts->stack);
  }
  return has_frames && stacks > 0 && stacks * 2 >= lines.size();
}

class CollapsedReader {
 public:
  explicit CollapsedReader(Reading& reading)
      : reading_(reading), lines_(reading.input), profile_(reading.input.name()) {}

  Profile read() {
    const ReadOptions& options = reading_.options;
    profile_.unit = options.unit ? time_weight_unit : "samples";
    profile_.event = !options.event.empty() ? options.event : options.unit ? "time" : "samples";
    while (const std::optional<std::string_view> line = lines_.next()) read_line(trim(*line));

    const std::string& file = reading_.input.name();
    if (stacks_ == 0) throw Error("{}: no stacks: no line is frames and a weight", file);
    if (stacks_ > 1 && stacks_with_two_weights_ == stacks_) {
      throw Error("{}: every line has two weights, as from difffolded.pl; ingest the two profiles",
                  file);
    }
    reading_.note(options.unit
                      ? fmt::format("the weights were read as {}", unit_name(*options.unit))
                      : "the weights are counts; if they are times, give their --unit");
    return std::move(profile_);
  }

 private:
  void read_line(std::string_view line) {
    if (line.empty()) return;
    const Position position = lines_.position();
    if (is_folded_comment(line)) return reading_.skip(position.line);
    if (const std::optional<FoldedLine> parts = part_folded_line(line)) {
      add(*parts, position);
    } else if (stacks_ == 0 && line.find(';') == std::string_view::npos) {
      reading_.skip(position.line);
    } else {
      reading_.reject(position.line, position.unterminated
                                         ? "the profile is cut short: this stack has no weight"
                                         : "expected a weight at the end of " + in_quotes(line));
    }
  }

  void add(const FoldedLine& line, Position position) {
    const std::optional<std::int64_t> weight = weight_of(line.weight, position.line);
    if (!weight) return;
    if (position.unterminated) {
      reading_.note("the last line has no line break; if the file was cut short, so is its weight");
    }
    ++stacks_;
    if (part_folded_line(line.stack)) ++stacks_with_two_weights_;
    frames_.clear();
    for (std::size_t start = 0; !line.stack.empty() && start <= line.stack.size();) {
      const std::size_t end = std::min(line.stack.find(';', start), line.stack.size());
      frames_.push_back(profile_.frame(line.stack.substr(start, end - start)));
      profile_.check_depth(frames_.size());
      start = end + 1;
    }
    profile_.add(frames_, *weight);
  }

  std::optional<std::int64_t> weight_of(std::string_view text, std::int64_t line) {
    const std::optional<Unit> unit = reading_.options.unit;
    const std::optional<std::int64_t> weight =
        unit ? parse_nanoseconds(text, *unit) : parse_integer(text);
    if (weight && *weight >= 0) return weight;
    const double value = parse_number(text).value_or(Number()).as_real();
    reading_.reject(line, fmt::format("the weight {} is {}", in_quotes(text),
                                      value < 0 ? "negative"
                                      : unit || value == std::floor(value)
                                          ? "too large"
                                          : "no whole count; if it is a time, give its --unit"));
    return std::nullopt;
  }

  Reading& reading_;
  LineReader lines_;
  Profile profile_;
  std::vector<Profile::FrameId> frames_;
  std::int64_t stacks_ = 0;
  std::int64_t stacks_with_two_weights_ = 0;
};

}  // namespace

std::vector<std::string> write_collapsed(const Profile& profile,
                                         const std::function<void(std::string_view)>& write) {
  std::string line;
  for (std::size_t i = 0; i < profile.stack_count(); ++i) {
    line.clear();
    for (const Profile::FrameId frame : profile.stack(i))
      (line += profile.frames()[frame].name) += ';';
    if (!line.empty()) line.pop_back();
    write(line += fmt::format(" {}\n", profile.weight(i)));
  }
  std::vector<std::string> unfit;
  for (const Profile::Frame& frame : profile.frames()) {
    if (frame.name.find_first_of(";\r\n") != std::string::npos)
      unfit.push_back(in_quotes(frame.name));
  }
  return unfit;
}

extern const Format collapsed_format{
    "collapsed", "Collapsed stacks, as for flame graphs", is_collapsed,
    [](Reading& reading) { reading.sink.add_profile(CollapsedReader(reading).read()); },
    Format::Holds::profile_without_unit};

}  // namespace latdb
