#include "src/read/sniff/regex_advice.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/read/format.hpp"
#include "src/read/map/outcome.hpp"
#include "src/read/sample_counter.hpp"
#include "src/read/sniff/proposed_pattern.hpp"

namespace latdb {
namespace {

// One of the times of one line.
struct Sighting {
  const TimedLine* line;
  const TimedLine::Part* time;

  std::string_view text() const { return line->at(*time); }
  bool operator<(const Sighting& other) const { return std::less()(time, other.time); }
};

// A pattern, and what it takes of the opening lines.
struct LineShape {
  std::string regex;
  ProposedPattern::By by;
  std::set<Sighting> proposers{};
  std::vector<Sighting> taken{};
  std::set<std::string_view> names{};
  std::size_t odd_statuses = 0;  // Numbers in the place of a status that no server sends.

  // A pattern that pools all messages has to match many more than any that tells them apart.
  std::size_t weight() const {
    return proposers.size() * (by == ProposedPattern::By::last_word ? 1 : 3);
  }
};

// The groups of `pattern` in `text`, by name. Empty if it does not match.
std::map<std::string, std::string_view> groups_in(std::string_view text, const RE2& pattern) {
  std::vector<re2::StringPiece> found(static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) +
                                      1);
  std::map<std::string, std::string_view> groups;
  if (!pattern.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, found.data(),
                     static_cast<int>(found.size())))
    return groups;
  for (const auto& [number, name] : pattern.CapturingGroupNames()) {
    const re2::StringPiece group = found[static_cast<std::size_t>(number)];
    groups[name] = trim({group.data(), group.size()});
  }
  return groups;
}

// Fills in what `shape` takes of `line`. Returns false if that is anything but what the line has.
bool takes_rightly(LineShape& shape, const RE2& pattern, const TimedLine& line) {
  using enum ProposedPattern::By;
  std::map<std::string, std::string_view> groups = groups_in(line.text, pattern);
  if (groups.empty()) return true;
  const std::string_view value = groups[group_name(*shape.proposers.begin()->time)];
  const auto is_value = [&](const TimedLine::Part& part) {
    return line.at(part).data() == value.data();
  };
  const auto time = std::ranges::find_if(line.times, is_value);
  if (time == line.times.end()) {
    if (std::ranges::any_of(line.other_durations, is_value)) return shape.by <= label;
    // As "2m", which only its place shows to be a time.
    return line.times.empty()
               ? spells_quantity(value)
               : line.times.front().kind != TimedLine::Kind::duration && parse_duration(value);
  }
  const Sighting sighting{&line, &*time};
  shape.taken.push_back(sighting);
  if (groups.contains("name")) shape.names.insert(groups["name"]);
  if (groups.contains("status") && !is_usual_http_code(text_cell(groups["status"])))
    ++shape.odd_statuses;
  if (sighting.text() != value) return false;
  if (!shape.proposers.contains(sighting)) return line.times.size() == 1 || shape.by <= label;
  return std::ranges::all_of(line.details, [&](const TimedLine::Part& part) {
    return groups[group_name(part)] == line.at(part);
  });
}

bool has_setting_or_statistic(const TimedLine& line) {
  return std::ranges::count(line.other_durations, TimedLine::Kind::not_a_sample,
                            &TimedLine::Part::kind) > 0;
}

// Why the times that `shape` takes of the `lines` are no samples. Empty if they may well be.
std::string why_no_samples(const LineShape& shape, std::span<const TimedLine> lines) {
  const Sighting& first = shape.taken.front();
  const bool is_request = first.line->is_request() && first.time->kind != TimedLine::Kind::number;
  if (is_request) return {};
  constexpr std::size_t lines_of_a_summary = 10;
  const bool names_each = shape.names.size() == shape.taken.size();
  const bool is_among_statistics =
      !first.time->is_announced &&
      std::ranges::count_if(lines, has_setting_or_statistic) > std::ssize(shape.taken);
  if (shape.taken.size() == 1 ||
      ((names_each || is_among_statistics) && shape.taken.size() < lines_of_a_summary) ||
      (shape.by == ProposedPattern::By::label && shape.names.size() * 2 > shape.taken.size()))
    return "each of its durations comes once, as in a summary";
  std::vector<double> values;
  values.reserve(shape.taken.size());
  for (const Sighting& each : shape.taken) {
    const std::string plain =
        plainly_spelled(each.text(), decimal_mark_shown_by(each.text())).value_or("");
    values.push_back(parse_duration(plain, Unit::us).value_or(Number()).as_real());
  }
  const bool says_took = first.line->text.substr(0, first.time->start).ends_with("took ");
  if (std::ranges::min(values) == std::ranges::max(values))
    return says_took ? "" : "it repeats one duration, which is more likely a setting";
  const std::size_t unlikely_by_chance = shape.by == ProposedPattern::By::place ? 3 : 5;
  if (!first.time->is_announced && values.size() >= unlikely_by_chance &&
      std::ranges::is_sorted(values))
    return "its durations only rise, as a clock does";
  return {};
}

// A program that wrote 1,203ms with a decimal comma would not write most of its times whole.
bool groups_digits(const LineShape& shape) {
  const auto is_ambiguous = [](const Sighting& each) {
    return contains(each.text(), ",") && is_two_numbers(each.text());
  };
  const auto is_whole = [](const Sighting& each) {
    return each.text().find_first_of(".,") == std::string_view::npos;
  };
  const auto ambiguous = std::ranges::count_if(shape.taken, is_ambiguous);
  const auto whole = std::ranges::count_if(shape.taken, is_whole);
  return ambiguous > 0 && whole > ambiguous && ambiguous + whole == std::ssize(shape.taken);
}

class RegexAdviser {
 public:
  RegexAdviser(std::string_view opening, bool is_whole, const ReadOptions& options)
      : options_(options) {
    constexpr std::size_t most_lines = 2000;
    std::string_view rest = is_whole ? opening : opening.substr(0, opening.rfind('\n') + 1);
    while (!rest.empty() && lines_.size() < most_lines) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      lines_.emplace_back(line);
      text_ = {opening.data(), rest.data()};
    }
    is_whole_ = is_whole && rest.empty();
  }

  RegexAdvice advise() && {
    constexpr std::size_t most_tried = 40;
    constexpr std::size_t most_offered = 3;
    std::size_t tried = 0;
    for (LineShape& shape : shapes()) {
      if (offered_.size() == most_offered || tried == most_tried) break;
      const auto is_new = [&](const Sighting& each) { return !settled_.contains(each); };
      const auto news = std::ranges::count_if(shape.proposers, is_new);
      if (news * 2 <= std::ssize(shape.proposers) ||
          (!offered_.empty() && (news == 1 || news * 20 < std::ssize(offered_.front().taken))))
        continue;
      ++tried;
      consider(std::move(shape));
    }
    if (offered_.empty()) return {{}, why_nothing()};
    RegexAdvice advice{{}, heading()};
    for (const LineShape& shape : offered_) {
      const std::string& regex = advice.patterns.emplace_back(finished(shape));
      advice.text +=
          fmt::format("\n  --regex {}{}\n    {}", as_shell_word(regex),
                      groups_digits(shape) ? " --decimal-mark point" : "", trial(regex, shape));
    }
    advice.text += remark_on_the_rest();
    return advice;
  }

 private:
  // The likeliest first.
  std::vector<LineShape> shapes() const {
    constexpr std::size_t most_times_in_a_line = 6;
    std::vector<LineShape> all;
    std::map<std::string, std::size_t> places;
    for (const TimedLine& line : lines_) {
      if (line.times.size() > most_times_in_a_line) continue;
      for (const TimedLine::Part& time : line.times) {
        for (const ProposedPattern& proposed : propose_patterns(line, time)) {
          const auto [place, is_new] = places.try_emplace(proposed.regex, all.size());
          if (is_new) all.push_back({proposed.regex, proposed.by});
          all[place->second].proposers.insert({&line, &time});
        }
      }
    }
    std::ranges::stable_sort(all, std::greater(), &LineShape::weight);
    return all;
  }

  void consider(LineShape shape) {
    const RE2 pattern(shape.regex, RE2::Quiet);
    const auto is_right = [&](const TimedLine& line) {
      return takes_rightly(shape, pattern, line);
    };
    if (!pattern.ok() || !std::ranges::all_of(lines_, is_right) ||
        shape.taken.size() < shape.proposers.size() || shape.odd_statuses * 10 > shape.taken.size())
      return;
    const auto is_offered = [&](const Sighting& each) { return offered_times_.contains(each); };
    if (std::ranges::any_of(shape.taken, is_offered)) return;
    const std::string objection = why_no_samples(shape, lines_);
    // The lines of a label that comes once may still have shapes of their own.
    if (objection.empty() || shape.by != ProposedPattern::By::label)
      settled_.insert(shape.taken.begin(), shape.taken.end());
    if (objection.empty()) {
      offered_times_.insert(shape.taken.begin(), shape.taken.end());
      offered_.push_back(std::move(shape));
    } else if (objection_.empty() && shape.taken.front().time->kind == TimedLine::Kind::duration) {
      objection_ =
          fmt::format("{}: {}", objection, in_quotes(trim(shape.taken.front().line->text)));
    }
  }

  std::string why_nothing() const {
    const auto line = std::ranges::find_if(lines_, has_setting_or_statistic);
    if (objection_.empty() && line == lines_.end()) return {};
    return (objection_.empty() ? "its durations are settings, totals or statistics, as in " +
                                     in_quotes(trim(line->text))
                               : objection_) +
           ". Record a line with each operation's own time";
  }

  bool lacks_unit(const LineShape& shape) const {
    const TimedLine::Part& time = *shape.taken.front().time;
    return time.kind != TimedLine::Kind::duration && !time.unit && !options_.unit;
  }

  std::string heading() const {
    const Sighting& first = offered_.front().taken.front();
    if (first.time->kind == TimedLine::Kind::number) {
      return "its lines have numbers without a name or a unit, so latdb cannot tell whether one is "
             "a time. If one is, its option reads it:";
    }
    if (first.line->times.size() > 1) {
      return "its lines hold several durations, and latdb cannot tell which is the latency. Choose "
             "the option for that one:";
    }
    return offered_.size() > 1 ? "its times stand among words, in lines of several shapes. Choose "
                                 "the option for the operation that you mean:"
                               : "its times stand among words. If each is one operation's, this "
                                 "option reads them:";
  }

  // A word that hardly repeats is an id and no name, and a proxy's requests go to many hosts.
  static std::string finished(const LineShape& shape) {
    std::string regex = shape.regex;
    const auto replace = [&](std::string_view old, std::string_view with) {
      if (const std::size_t at = regex.find(old); at != std::string::npos)
        regex.replace(at, old.size(), with);
    };
    constexpr std::size_t many_names = 50;
    if (shape.names.size() > many_names && shape.names.size() * 2 > shape.taken.size())
      replace("(?P<name>", "(?P<subject>");
    const auto has_host = [](const Sighting& each) {
      const TimedLine::Part* const path = each.line->find(TimedLine::Kind::path);
      return path != nullptr && !each.line->at(*path).starts_with('/');
    };
    if (std::ranges::count_if(shape.taken, has_host) * 2 > std::ssize(shape.taken))
      replace("(?P<path>", "(?P<url>");
    return regex;
  }

  // Reads the opening with `regex`, and says what came of that.
  std::string trial(const std::string& regex, const LineShape& shape) const {
    ReadOptions options;
    options.regex = regex;
    options.value = group_name(*shape.taken.front().time);
    options.unit = lacks_unit(shape) ? Unit::s : options_.unit;
    options.decimal_mark = groups_digits(shape) ? DecimalMark::point : options_.decimal_mark;
    options.chunk_bytes = 0;
    SampleCounter samples;
    Receipt receipt;
    try {
      Input input("", open_memory(text_));
      read_input(input, options, samples, receipt);
    } catch (const Error& error) {
      // The message starts with the file's name, which is empty, and mostly with a line.
      const std::string_view cause = std::string_view(error.what()).substr(1);
      return fmt::format("fits, but stops{}{}", cause.starts_with(' ') ? ":" : " at line ", cause);
    }
    return fmt::format("matches {} of {}{}, the first with {}{}", with_commas(samples.count),
                       is_whole_ ? "" : "the first ", counted(std::ssize(lines_), "line"),
                       in_quotes(shape.taken.front().text()),
                       lacks_unit(shape) ? ", which has no unit: add --unit ns, us, ms or s" : "");
  }

  std::string remark_on_the_rest() const {
    const auto is_left = [&](const TimedLine& line) {
      const auto is_unsettled = [&](const TimedLine::Part& time) {
        return time.kind == TimedLine::Kind::duration && !settled_.contains({&line, &time});
      };
      return !line.times.empty() && std::ranges::all_of(line.times, is_unsettled);
    };
    const auto first = std::ranges::find_if(lines_, is_left);
    if (first == lines_.end()) return {};
    return fmt::format("\nThat leaves out {} with a duration, such as {}",
                       counted(std::ranges::count_if(lines_, is_left), "other line"),
                       in_quotes(trim(first->text)));
  }

  const ReadOptions& options_;
  std::string_view text_;  // Of `lines_`.
  bool is_whole_ = false;
  std::vector<TimedLine> lines_;
  std::vector<LineShape> offered_;
  std::set<Sighting> offered_times_;
  std::set<Sighting> settled_;  // Taken by a pattern that was offered, or that gave no samples.
  std::string objection_;       // To the likeliest pattern that gave none.
};

}  // namespace

RegexAdvice advise_regex(std::string_view opening, bool is_whole, const ReadOptions& options) {
  return RegexAdviser(opening, is_whole, options).advise();
}

}  // namespace latdb
