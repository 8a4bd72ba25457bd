// `pack` and `unpack`.

#include "src/cli/run_changing.hpp"
#include "src/store/maintain/packing.hpp"

namespace latdb {
namespace {

class PackCommand final : public RunChangingCommand {
 public:
  PackCommand() : RunChangingCommand("pack", /*takes_until=*/true) {}

  Help help() const override {
    return {"pack", "Store runs in a fraction of the space, losing nothing",
            "latdb pack prod\nlatdb pack --older-than 90d\nlatdb pack prod --until 1d"};
  }

 private:
  std::string change(Database& database, const std::string& run) const override {
    const std::int64_t count =
        pack_run(database, find_run(database, run).value_or(0), until(database, run));
    return count == 0
               ? fmt::format("run {} has no rows to pack", in_quotes(run))
               : fmt::format("packed {} of run {}", counted(count, "sample"), in_quotes(run));
  }
};

class UnpackCommand final : public RunChangingCommand {
 public:
  UnpackCommand() : RunChangingCommand("unpack", /*takes_until=*/false) {}

  Help help() const override {
    return {"unpack", "Turn packed runs into rows again, which SQL can edit",
            "latdb unpack prod\nlatdb unpack --keep 0"};
  }

 private:
  std::string change(Database& database, const std::string& run) const override {
    const std::int64_t count = unpack_run(database, find_run(database, run).value_or(0));
    return count == 0
               ? fmt::format("run {} is not packed", in_quotes(run))
               : fmt::format("unpacked {} of run {}", counted(count, "sample"), in_quotes(run));
  }
};

}  // namespace

std::unique_ptr<Command> make_pack_command() { return std::make_unique<PackCommand>(); }
std::unique_ptr<Command> make_unpack_command() { return std::make_unique<UnpackCommand>(); }

}  // namespace latdb
