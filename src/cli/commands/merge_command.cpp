#include <sqlite3.h>

#include <filesystem>

#include "ext/stats/blob.hpp"
#include "src/cli/command.hpp"
#include "src/cli/merge_receipt.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/runs.hpp"

namespace latdb {
namespace {

class MergeCommand final : public Command {
 public:
  Help help() const override {
    return {"merge", "Bring the runs of other databases into this one",
            "latdb merge --db all.db host-a.db host-b.db"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("FILE", "", paths_, "A latdb database, which is only read",
                    Arguments::Count::some);
  }

  int run(const Session& session) override {
    std::erase_if(paths_, [&](const std::string& path) {
      std::error_code either_is_missing;
      const bool is_own =
          std::filesystem::equivalent(path, session.database_path, either_is_missing);
      if (is_own) tell(path + ": nothing added: it is the database being merged into");
      return is_own;
    });
    // Waiting for an input while holding the database could deadlock with a merge the other way.
    do {
      for (const std::string& path : paths_) {
        open_warehouse_untouched(path, Session{path, session.out}.waiting_notice());
      }
    } while (!merge_unless_busy(session));
    return exit_success;
  }

 private:
  bool merge_unless_busy(const Session& session) const {
    WriteSession writing(session.database_path, WriteSession::IfMissing::create,
                         session.waiting_notice(), WriteSession::Readers::shut_out);
    std::vector<Merged> results;
    for (const std::string& path : paths_) {
      const std::unique_ptr<Database> input = open_warehouse_untouched(path, nullptr);
      if (!input) return false;
      try {
        results.push_back(merge_warehouse(*input, runs_with_tags(*input, {}), writing.database()));
      } catch (const Error& error) {
        throw Error("cannot merge {}: {}", path, error.what());
      } catch (const stats::BlobError& error) {
        throw Error("cannot merge {0}: it holds {1}; latdb check --db {0} says more", path,
                    error.what());
      } catch (const SQLite::Exception& error) {
        if (sqlite3_errcode(input->handle()) != error.getErrorCode()) throw;
        throw Error("cannot merge {0}: {1}; latdb check --db {0} says more", path, error.what());
      }
    }
    writing.commit();
    for (std::size_t i = 0; i < paths_.size(); ++i) tell_merged(paths_[i], results[i]);
    return true;
  }

  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace latdb
