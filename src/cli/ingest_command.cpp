#include "src/cli/reading_files.hpp"
#include "src/input/timestamp.hpp"
#include "src/store/warehouse.hpp"

namespace latdb {
namespace {

class IngestCommand final : public Command {
 public:
  Help help() const override {
    return {"ingest", "Store the samples or profiles in files",
            "latdb ingest run.log\n"
            "latdb ingest --run base --tag commit=3f2a base-*.json\n"
            "./bench | latdb ingest - --unit ms --name checkout"};
  }

  void declare(Arguments& arguments) override {
    using Count = Arguments::Count;
    arguments.texts("FILE", "", paths_, "Plain, gzip or zstd; - is stdin", Count::some);
    arguments.text("--run", "NAME", destination_.run,
                   "Add the files to this run; else each becomes a run named after it");
    arguments.flag("--replace", destination_.replace, "Replace the run if it exists");
    arguments.add(
        "--tag", "K=V", Count::any, [this](const std::string& tag) { take_tag(tag); },
        "Tag the run; repeatable");
    arguments.add(
        "--at", "TIME", Count::optional, [this](const std::string& at) { take_time(at); },
        "The run's time, if not now: 2026-03-01, 2026-03-01T09:30+01:00 or Unix seconds");
    declare_read_options(arguments, options_);
  }

  int run(const Session& session) override {
    InputFiles files(paths_);
    WriteSession writing(session.database_path, WriteSession::IfMissing::create,
                         session.waiting_notice());
    Ingester ingester(writing.database(), destination_, options_);
    std::vector<Ingested> results;
    results.reserve(files.size());
    for (std::size_t i = 0; i < files.size(); ++i) results.push_back(files.ingest(i, ingester));
    writing.commit();
    for (std::size_t i = 0; i < files.size(); ++i) tell_receipt(files.name(i), results[i], true);
    return exit_success;
  }

 private:
  void take_tag(const std::string& tag) {
    const std::size_t sign = tag.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw Error("--tag takes KEY=VALUE, not {}", in_quotes(tag));
    destination_.tags[tag.substr(0, sign)] = tag.substr(sign + 1);
  }

  void take_time(const std::string& text) {
    const std::optional<Number> number = parse_number(text);
    destination_.at = number ? timestamp_from_number(*number) : parse_timestamp(text);
    if (!destination_.at) {
      throw Error("--at takes a time such as 2026-03-01T09:30:00Z, not {}", in_quotes(text));
    }
  }

  std::vector<std::string> paths_;
  Destination destination_;
  ReadOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_ingest_command() { return std::make_unique<IngestCommand>(); }

}  // namespace latdb
