// The reference to the commands, as a manual page and as Markdown.

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/cli/catalog.hpp"

namespace latdb {
namespace {

// How the parts of the reference are written.
class ManualMarkup {
 public:
  virtual ~ManualMarkup() = default;
  virtual std::string section(std::string_view title) const = 0;
  virtual std::string command(const CommandEntry& command) const = 0;
  virtual std::string arguments(std::span<const ArgumentEntry> entries) const = 0;
  virtual std::string paragraph(std::string_view text) const = 0;
  virtual std::string example(std::string_view lines) const = 0;
};

std::string argument_synopsis(const ArgumentEntry& entry) {
  if (entry.is_positional()) return entry.placeholder;
  return join(entry.names, ", ") + (entry.placeholder.empty() ? "" : ' ' + entry.placeholder);
}

std::string command_synopsis(const CommandEntry& command) {
  return std::string(trim(fmt::format("latdb {} {}", command.help.name, command.usage())));
}

class MarkdownManual final : public ManualMarkup {
 public:
  std::string section(std::string_view title) const override {
    return fmt::format("\n## {}\n", title);
  }
  std::string command(const CommandEntry& command) const override {
    return fmt::format("\n### {}\n\n`{}`\n{}", command.help.name, command_synopsis(command),
                       paragraph(command.help.summary + '.'));
  }
  std::string arguments(std::span<const ArgumentEntry> entries) const override {
    std::string table = "\n| Argument | Meaning |\n|---|---|\n";
    for (const ArgumentEntry& entry : entries) {
      table += fmt::format("| `{}` | {} |\n", escaped(argument_synopsis(entry), "|"),
                           escaped(entry.help, "|*<`\\$"));
    }
    return table;
  }
  std::string paragraph(std::string_view text) const override {
    return fmt::format("\n{}\n", text);
  }
  std::string example(std::string_view lines) const override {
    return fmt::format("\n```sh\n{}\n```\n", lines);
  }

 private:
  static std::string escaped(std::string_view text, std::string_view special) {
    std::string out;
    for (const char c : text) {
      if (special.find(c) != std::string_view::npos) out += '\\';
      out += c;
    }
    return out;
  }
};

class RoffManual final : public ManualMarkup {
 public:
  std::string section(std::string_view title) const override {
    std::string upper(title);
    for (char& c : upper) c = is_letter(c) && !is_upper(c) ? static_cast<char>(c - 'a' + 'A') : c;
    return fmt::format(".SH {}\n", upper);
  }
  std::string command(const CommandEntry& command) const override {
    return fmt::format(".SS {}\n{}.\n", escaped(command_synopsis(command)),
                       escaped(command.help.summary));
  }
  std::string arguments(std::span<const ArgumentEntry> entries) const override {
    std::string list;
    for (const ArgumentEntry& entry : entries) {
      list += fmt::format(".TP\n\\fB{}\\fR\n{}\n", escaped(argument_synopsis(entry)),
                          escaped(entry.help));
    }
    return list;
  }
  std::string paragraph(std::string_view text) const override {
    return fmt::format(".PP\n{}\n", escaped(text));
  }
  std::string example(std::string_view lines) const override {
    return fmt::format(".PP\n.RS 4\n.EX\n{}\n.EE\n.RE\n", escaped(lines));
  }

 private:
  // Dashes and quotes must stay the ASCII ones, so that what is copied from the page runs.
  static std::string escaped(std::string_view text) {
    std::string out;
    for (const char c : text) {
      if (c == '.' && (out.empty() || out.back() == '\n')) out += "\\&";
      constexpr std::string_view special = "\\-'\"`^~";
      constexpr std::string_view names[] = {"\\e",   "\\-",   "\\(aq", "\\(dq",
                                            "\\(ga", "\\(ha", "\\(ti"};
      const std::size_t which = special.find(c);
      out += which == std::string_view::npos ? std::string_view(&c, 1) : names[which];
    }
    return out;
  }
};

constexpr std::string_view manual_opening = R"(.TH LATDB 1 "" "latdb )" LATDB_VERSION R"("
.nh
.ad l
.SH NAME
latdb \- a latency warehouse on SQLite
.SH SYNOPSIS
\fBlatdb\fR [\fB\-\-db\fR \fIFILE\fR] \fICOMMAND\fR [\fIOPTIONS\fR] [\fIARGUMENTS\fR]
.SH DESCRIPTION
latdb stores latency samples and profiles from logs, tables and benchmark tools in an SQLite file.
It reports exact percentiles, compares runs, and judges regressions.
The reports are SQL views, which any SQLite client can read with the extension loaded.
.PP
The database is \fB\-\-db\fR \fIFILE\fR, before or after the command, else \fB$LATDB_DB\fR, else
\fIlatency.db\fR. Only \fBingest\fR, \fBrace\fR, \fBbisect\fR, \fBmerge\fR, \fBpull\fR and \fBroutes\fR create one.
A \fIclickhouse://\fR URL in its place names a cluster.
Results go to stdout; receipts, warnings and progress go to stderr.
.PP
A \fIRUN\fR is a run's name, a \fIKEY\fR=\fIVALUE\fR tag for the latest run that has it, or else a
file, which is read for that command only. Without one, a command takes the latest run or runs.
)";

constexpr std::string_view manual_closing = R"(.SH ENVIRONMENT
.TP
.B LATDB_DB
The database, where \fB\-\-db\fR is not given.
.TP
.B LATDB_FORMATS
The folders of your own format files, between colons.
.TP
.B CLICKHOUSE_USER, CLICKHOUSE_PASSWORD, LATDB_TIMEOUT
The login to a cluster, and how long a silent one is waited for.
.TP
.B LATDB_ALLOW_STALE
If 1, a cluster is read though every shard has a replica down.
.TP
.B NO_COLOR
Turns colour off.
.TP
.B COLUMNS
The width for tables and plots.
.TP
.B TMPDIR
Where piped input, and output that has to wait, are kept for a while.
.SH EXIT STATUS
0 for success, 1 if the gate or \fBcheck\fR found something, and 2 for any error.
.SH SEE ALSO
\fBsqlite3\fR(1), and the full manual in \fIshare/doc/latdb\fR under the installation's prefix.
)";

std::vector<std::string> options_under(const CommandEntry& command, const std::string& heading) {
  std::vector<std::string> names;
  for (const ArgumentEntry& option : command.options) {
    if (option.heading == heading) names.push_back(option.names.back());
  }
  return names;
}

// Names the options if another command takes more of those under the heading.
std::string shared_options_sentence(const Catalog& catalog, const CommandEntry& command,
                                    const std::string& heading) {
  const std::vector<std::string> names = options_under(command, heading);
  const auto takes_more = [&](const CommandEntry& other) {
    return options_under(other, heading).size() > names.size();
  };
  return std::ranges::any_of(catalog.commands, takes_more)
             ? fmt::format("Under \"{}\", it takes {}.", heading, join(names, ", "))
             : fmt::format("It also takes the options under \"{}\".", heading);
}

// Options under a heading are shared by several commands, and are listed once.
std::string command_reference(const Catalog& catalog, const ManualMarkup& markup) {
  std::vector<ArgumentEntry> shared;
  std::vector<std::string> headings;
  const auto commands_with = [&](const std::string& heading) {
    return std::ranges::count_if(catalog.commands, [&](const CommandEntry& command) {
      return std::ranges::count(command.options, heading, &ArgumentEntry::heading) > 0;
    });
  };
  std::string text = markup.section("Commands");
  for (const CommandEntry& command : catalog.commands) {
    std::vector<ArgumentEntry> own = command.positionals;
    std::vector<std::string> also;
    for (const ArgumentEntry& option : command.options) {
      if (option.heading.empty() || commands_with(option.heading) == 1) {
        own.push_back(option);
        continue;
      }
      if (std::ranges::count(also, option.heading) == 0) also.push_back(option.heading);
      if (std::ranges::count(headings, option.heading) == 0) headings.push_back(option.heading);
      if (std::ranges::none_of(shared, [&](const ArgumentEntry& other) {
            return other.heading == option.heading && other.names == option.names;
          })) {
        shared.push_back(option);
      }
    }
    text += markup.command(command);
    if (!own.empty()) text += markup.arguments(own);
    for (const std::string& heading : also) {
      text += markup.paragraph(shared_options_sentence(catalog, command, heading));
    }
    text += markup.example(command.help.example);
  }
  for (const std::string& heading : headings) {
    std::vector<ArgumentEntry> options;
    std::ranges::copy_if(shared, std::back_inserter(options),
                         [&](const ArgumentEntry& option) { return option.heading == heading; });
    text += markup.section(heading) + markup.arguments(options);
  }
  return text;
}

class ManualCommand final : public Command {
 public:
  Help help() const override {
    return {"manual", "Print the reference to all commands",
            "latdb manual --format man | man -l -"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("--format", "FORMAT", format_, "markdown (the default) or man");
  }

  int run(const Session& session) override {
    if (format_ == "markdown") {
      session.out.write(command_reference(make_catalog(), MarkdownManual()).substr(1));
    } else if (format_ == "man") {
      session.out.write(manual_opening);
      session.out.write(command_reference(make_catalog(), RoffManual()));
      session.out.write(manual_closing);
    } else {
      throw Error("--format takes markdown or man, not {}", in_quotes(format_));
    }
    return exit_success;
  }

 private:
  std::string format_ = "markdown";
};

}  // namespace

std::unique_ptr<Command> make_manual_command() { return std::make_unique<ManualCommand>(); }

}  // namespace latdb
