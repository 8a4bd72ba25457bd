#include "src/cli/racing/builds.hpp"

#include "ext/base/text.hpp"
#include "src/render/output.hpp"

namespace latdb {

Builds::Builds(std::string command, std::string_view benchmark)
    : command_(std::move(command)), benchmark_(trim(benchmark)) {
  const bool is_quoted = starts_with_one_of(benchmark_, "'\"");
  const std::string_view program =
      is_quoted ? split(benchmark_, benchmark_.front())[1] : split(benchmark_, ' ').front();
  if (program.starts_with('/') && repository_.holds_program(program)) {
    throw Error(
        "{} is in your own checkout, so every commit would run that one build; name it by a "
        "relative path",
        in_quotes(program));
  }
}

const Build& Builds::of(const Commit& commit) {
  if (!built_.contains(commit.hash)) {
    const std::filesystem::path copy = next_folder();
    repository_.copy_commit(commit.hash, copy);
    built_[commit.hash] = build(commit, copy, commit.brief() + ' ' + in_quotes(commit.subject));
    // One that the benchmark names by its full path is meant for both sides.
    std::ranges::copy_if(repository_.files_unlike(commit),
                         std::back_inserter(built_[commit.hash].foreign_files),
                         [this](const auto& file) { return !contains(benchmark_, file.native()); });
  }
  return built_[commit.hash];
}

Build Builds::of_working_tree(std::span<const std::string> ignored) {
  const Commit commit = repository_.working_tree(ignored);
  const std::filesystem::path copy = next_folder();
  repository_.copy_working_tree(copy, ignored);
  return build(commit, copy, fmt::format("the working tree ({})", commit.brief()));
}

Build Builds::build(const Commit& commit, const std::filesystem::path& copy,
                    const std::string& title) {
  const std::string folder = (copy / repository_.prefix() / "").parent_path();
  std::filesystem::create_directories(folder);
  if (command_.empty()) return {commit, folder};
  tell("building " + title);
  const std::string log = workshop_.new_file("build");
  const ChildCommand command{command_, log, log, folder, variables_in(folder)};
  const std::string failure = workshop_.children().run(command).failure;
  if (failure.empty()) return {commit, folder};
  remove_folder(copy);
  // A compiler's first error may be far from the end.
  constexpr std::size_t most_lines = 200;
  const std::string lines = last_lines(log, most_lines);
  throw BuildFailure("the build of {} {}{}{}", title, failure,
                     lines.empty() ? "" : "; its output:", lines);
}

}  // namespace latdb
