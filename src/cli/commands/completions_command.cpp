// Completion scripts for three shells. Each asks `latdb runs` for the names of runs, and gives up
// after two seconds in case a writer holds the database.

#include <algorithm>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"
#include "src/cli/catalog.hpp"

namespace latdb {
namespace {

// A place on the command line: before the command, after "profile", or after a whole command.
struct CompletionPlace {
  std::string words;
  std::vector<Command::Help> commands;
  std::vector<ArgumentEntry> options;
  std::vector<ArgumentEntry> positionals;
};

std::vector<CompletionPlace> completion_places() {
  const Catalog catalog = make_catalog();
  std::vector<CompletionPlace> places;
  const auto place = [&](const std::string& words) -> CompletionPlace& {
    const auto found = std::ranges::find(places, words, &CompletionPlace::words);
    if (found != places.end()) return *found;
    const ArgumentEntry help{{"--help"}, "", {}, "Print help", ""};
    return places.emplace_back(CompletionPlace{words, {}, {catalog.database_option, help}, {}});
  };
  place("").options.push_back({{"--version"}, "", {}, "Print the version", ""});
  for (const CommandEntry& command : catalog.commands) {
    std::string words;
    for (const std::string_view word : split(command.help.name, ' ')) {
      std::vector<Command::Help>& offered = place(words).commands;
      if (std::ranges::count(offered, word, &Command::Help::name) == 0) {
        offered.push_back({std::string(word), command.help.summary, ""});
      }
      words += (words.empty() ? "" : " ") + std::string(word);
    }
    CompletionPlace& own = place(words);
    own.options.insert(own.options.end(), command.options.begin(), command.options.end());
    own.positionals = command.positionals;
  }
  return places;
}

// Single-quoted, with `special` characters behind a backslash.
std::string shell_word(std::string_view text, std::string_view special = "") {
  std::string word = "'";
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) word += '\\';
    word += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
  }
  return word + '\'';
}

// Every place but the first, as the patterns of a `case`.
std::string place_patterns(const std::vector<CompletionPlace>& places, std::string_view separator) {
  std::vector<std::string> patterns;
  for (const CompletionPlace& place : places) {
    if (!place.words.empty()) patterns.push_back(shell_word(place.words));
  }
  return join(patterns, separator);
}

std::string bash_offer(const ArgumentEntry& entry) {
  if (entry.takes_run()) return entry.is_positional() ? "runs=1 files=1" : "runs=1";
  if (entry.takes_file()) return "files=1";
  return "offer=" + shell_word(join(entry.choices(), " "));
}

std::string bash_completions(const std::vector<CompletionPlace>& places) {
  std::string cases;
  for (const CompletionPlace& place : places) {
    std::vector<std::string> names;
    for (const ArgumentEntry& option : place.options) {
      names.insert(names.end(), option.names.begin(), option.names.end());
      if (option.placeholder.empty()) continue;
      std::vector<std::string> patterns;
      for (const std::string& name : option.names) {
        patterns.push_back(shell_word(place.words + ':' + name) + ":*");
      }
      cases += fmt::format("    {}) {} ;;\n", join(patterns, " | "), bash_offer(option));
    }
    const std::string here = shell_word(place.words + ':');
    cases += fmt::format("    {}*:-*) offer={} ;;\n", here, shell_word(join(names, " ")));
    std::vector<std::string> commands;
    for (const Command::Help& command : place.commands) commands.push_back(command.name);
    cases += fmt::format("    {}*) {} ;;\n", here,
                         place.positionals.empty() ? "offer=" + shell_word(join(commands, " "))
                                                   : bash_offer(place.positionals.front()));
  }
  return R"sh(# bash completion for latdb, written by `latdb completions bash`.
_latdb() {
  local current=$2 previous=$3 command='' offer='' runs='' files='' database=() word i
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $word == --db ]]; then
      [[ ${COMP_WORDS[++i]} == = ]] && ((++i))
      database=(--db "${COMP_WORDS[i]/#\~/$HOME}")
    fi
    case ${command:+$command }$word in
      )sh" +
         place_patterns(places, " | ") + R"sh() command=${command:+$command }$word ;;
    esac
  done
  case $command:$previous:$current in
)sh" + cases +
         R"sh(  esac
  mapfile -t COMPREPLY < <(
    compgen -W "$offer" -- "$current"
    [[ $files ]] && compgen -f -- "$current"
    [[ $runs ]] && timeout 2 latdb runs "${database[@]}" --format tsv 2>/dev/null |
      tail -n +2 | while IFS=$'\t' read -r word _; do
        [[ $word == "$current"* ]] && printf '%s\n' "$word"
      done
  )
  # Bash quotes what it takes for the names of files.
  [[ $files$runs ]] && compopt -o filenames 2>/dev/null
  return 0
}
complete -F _latdb latdb
)sh";
}

std::string zsh_action(const ArgumentEntry& entry) {
  if (entry.takes_run()) return entry.is_positional() ? "_latdb_runs_and_files" : "_latdb_runs";
  if (entry.takes_file()) return "_files";
  return entry.choices().empty() ? " " : '(' + join(entry.choices(), " ") + ')';
}

std::string zsh_completions(const std::vector<CompletionPlace>& places) {
  std::string cases;
  for (const CompletionPlace& place : places) {
    cases += fmt::format("    ({}) _arguments -S", shell_word(place.words));
    for (const ArgumentEntry& option : place.options) {
      for (const std::string& name : option.names) {
        const bool has_value = !option.placeholder.empty();
        cases += fmt::format(" \\\n      '{}{}{}['{}']'",
                             option.count == Arguments::Count::any ? "*" : "", name,
                             !has_value               ? ""
                             : name.starts_with("--") ? "="
                                                      : "+",
                             shell_word(option.help, "[]:\\"));
        if (has_value) {
          cases += ':' + shell_word(option.placeholder, ":") + shell_word(':' + zsh_action(option));
        }
      }
    }
    for (const std::string_view word : split(place.words, ' ')) {
      if (!word.empty()) cases += fmt::format(" ':command:({})'", word);
    }
    std::string commands;
    for (const Command::Help& command : place.commands) {
      commands += fmt::format(" {}\\:{}", command.name, shell_word(command.summary));
    }
    if (!commands.empty()) cases += " \\\n      " + shell_word(":command:((" + commands + "))");
    if (!place.positionals.empty()) {
      const ArgumentEntry& first = place.positionals.front();
      cases += ' ' + shell_word(fmt::format("*:{}:{}", first.names.front(), zsh_action(first)));
    }
    cases += " ;;\n";
  }
  return R"sh(#compdef latdb
# zsh completion for latdb, written by `latdb completions zsh`.

_latdb_runs() {
  local -a runs database
  [[ -n $opt_args[--db] ]] && database=(--db ${${(Q)opt_args[--db]}/#\~/$HOME})
  runs=(${(f)"$(timeout 2 latdb runs $database --format tsv 2>/dev/null | tail -n +2 | cut -f1)"})
  compadd -a runs
}

_latdb_runs_and_files() {
  _alternative 'runs:run:_latdb_runs' 'files:file:_files'
}

_latdb() {
  local command word
  for word in ${words[2,CURRENT-1]}; do
    case ${command:+$command }$word in
      ()sh" +
         place_patterns(places, "|") + R"sh() command=${command:+$command }$word ;;
    esac
  done
  case $command in
)sh" + cases +
         R"sh(  esac
}

if [[ $funcstack[1] == _latdb ]]; then _latdb "$@"; else compdef _latdb latdb; fi
)sh";
}

std::string fish_offer(const ArgumentEntry& entry) {
  if (entry.takes_run())
    return entry.is_positional() ? "-F -a '(__latdb_runs)'" : "-f -a '(__latdb_runs)'";
  return entry.takes_file() ? "-F" : "-f -a " + shell_word(join(entry.choices(), " "));
}

std::string fish_completions(const std::vector<CompletionPlace>& places) {
  std::string script = R"sh(# fish completion for latdb, written by `latdb completions fish`.

function __latdb_at
    set -l found
    for word in (commandline -opc)[2..]
        contains -- (string join ' ' -- $found $word) )sh" +
                       place_patterns(places, " ") + R"sh(
        and set -a found $word
    end
    test "$found" = "$argv"
end

function __latdb_runs
    set -l words (commandline -opc | string replace -r -- '^--db=' '--db\n' | string split \n)
    set -l at (contains -i -- --db $words)
    and set -l database --db $words[(math $at + 1)]
    timeout 2 latdb runs $database --format tsv 2>/dev/null | tail -n +2 | cut -f1
end

complete -c latdb -f
)sh";
  for (const CompletionPlace& place : places) {
    const std::string start = "complete -c latdb -n " + shell_word("__latdb_at " + place.words);
    for (const Command::Help& command : place.commands) {
      script +=
          fmt::format("{} -a {} -d {}\n", start, command.name, shell_word(command.summary, "\\"));
    }
    for (const ArgumentEntry& each : place.positionals)
      script += start + ' ' + fish_offer(each) + '\n';
    for (const ArgumentEntry& option : place.options) {
      script += start;
      for (const std::string& name : option.names) {
        script += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!option.placeholder.empty()) script += " -r " + fish_offer(option);
      script += " -d " + shell_word(option.help, "\\") + '\n';
    }
  }
  return script;
}

class CompletionsCommand final : public Command {
 public:
  Help help() const override {
    return {"completions", "Print a shell's completion script", "source <(latdb completions bash)"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("SHELL", "", shell_, "bash, zsh or fish", Arguments::Count::required);
  }

  int run(const Session& session) override {
    if (!is_one_of(shell_, {"bash", "zsh", "fish"})) {
      throw Error("completions are for bash, zsh or fish, not {}", in_quotes(shell_));
    }
    const auto write = shell_ == "bash"  ? bash_completions
                       : shell_ == "zsh" ? zsh_completions
                                         : fish_completions;
    session.out.write(write(completion_places()));
    return exit_success;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completions_command() {
  return std::make_unique<CompletionsCommand>();
}

}  // namespace latdb
