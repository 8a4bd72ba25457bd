#include "ext/base/error.hpp"
#include "src/cli/command.hpp"
#include "src/store/file/warehouse.hpp"
#include "src/store/routes.hpp"

namespace latdb {
namespace {

class RoutesCommand final : public Command {
 public:
  Help help() const override {
    return {"routes", "List, give or remove the routes that name requests",
            "latdb routes\n"
            "latdb routes '/users/:user' /users/me '/static/*'\n"
            "latdb routes --rm '/api/:id'"};
  }

  void declare(Arguments& arguments) override {
    arguments.texts("ROUTE", "", patterns_,
                    "A path, in which :name stands for a segment and a last * for the rest");
    arguments.flag("--rm", removes_, "Remove these routes. A learned one is not learned again");
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    if (patterns_.empty()) {
      if (removes_) throw Error("--rm needs the route; latdb routes lists them");
      return list(session);
    }
    WriteSession writing(session.database_path,
                         removes_ ? WriteSession::IfMissing::fail : WriteSession::IfMissing::create,
                         session.waiting_notice());
    removes_ ? remove(writing.database()) : give(writing.database());
    writing.commit();
    tell(fmt::format("{} {}, for the files that are read from now on",
                     removes_ ? "removed" : "stored", counted(std::ssize(patterns_), "route")));
    return exit_success;
  }

 private:
  int list(const Session& session) const {
    const Rows rows = open_warehouse(session.database_path, session.waiting_notice())
                          ->query("SELECT * FROM routes ORDER BY route");
    if (is_for_people(format_) && rows.empty()) {
      write_line(session.out, format_,
                 "No routes are stored. Ingesting a log of requests stores its own.");
    } else {
      write_rows(session.out, format_, rows);
    }
    return exit_success;
  }

  void give(Database& database) const {
    Routes routes = load_routes(database);
    for (const std::string& pattern : patterns_) routes.give(pattern);
    store_routes(database, routes);
  }

  void remove(Database& database) const {
    for (const std::string& pattern : patterns_) {
      if (!remove_route(database, pattern))
        throw Error("{} is not a stored route; latdb routes lists them", in_quotes(pattern));
    }
  }

  std::vector<std::string> patterns_;
  bool removes_ = false;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_routes_command() { return std::make_unique<RoutesCommand>(); }

}  // namespace latdb
