#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ext/slice/selection.hpp"
#include "src/cli/command.hpp"
#include "src/render/progress_bar.hpp"
#include "src/transfer/export/importer.hpp"

// What `ingest` shares with the commands in which a file may stand for a run.
namespace latdb {

// Where the user keeps format files.
std::vector<std::string> format_folders();

// The options that say how to read a file. Without `with_name`, --name is left to the command.
void declare_read_options(Arguments& arguments, ReadOptions& options, bool with_name = true);

// A command that takes files, or runs for which files may stand.
class ReadingCommand : public Command {
 public:
  // With --show-plan, that is all that it does.
  int run(const Session& session) final;

 protected:
  virtual int run_on_inputs(const Session& session) = 0;

  std::vector<std::string> inputs_;
  ReadOptions options_;
  Selection selection_;  // Where the command declares one.
};

// The files of one command. Constructing this refuses one that is missing or is the database, and
// waits for pipes to end.
class InputFiles {
 public:
  // `names`, if any, are what messages and sources call them.
  InputFiles(std::vector<std::string> paths, const std::string& database_path,
             std::vector<std::string> names = {});

  // These read file `index` under a progress bar.
  void read(std::size_t index, const std::function<void(Input&)>& use);
  Ingested ingest(std::size_t index, Importer& importer);
  // As messages call it.
  std::string name(std::size_t index) const;
  std::size_t size() const { return paths_.size(); }

 private:
  std::unique_ptr<ByteSource> open(std::size_t index);

  std::vector<std::string> paths_;
  std::vector<std::string> names_;
  ProgressBar progress_;
  std::vector<std::unique_ptr<ByteSource>> pipes_;
};

// What --show-plan prints.
void show_plans(const Session& session, InputFiles& files, const ReadOptions& options);

// A repeatable option that takes KEY=VALUE.
void declare_tags(Arguments& arguments, const std::string& name, StringMap& tags,
                  const std::string& help);

// Says on stderr what was read from `file`, and unless it was not `stored`, into which run.
void tell_receipt(const std::string& file, const Ingested& ingested, bool stored);

}  // namespace latdb
