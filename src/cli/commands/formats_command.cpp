#include <algorithm>

#include "src/cli/reading_files.hpp"
#include "src/read/format_choice.hpp"

namespace latdb {
namespace {

class FormatsCommand final : public Command {
 public:
  Help help() const override {
    return {"formats", "List the formats that latdb reads, or print one's format file",
            "latdb formats\nlatdb formats envoy > my-envoy.toml"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("name", "NAME", name_, "The format whose file to print");
    arguments.output_format(format_);
  }

  int run(const Session& session) override {
    const std::vector<FormatListing> formats = list_formats(format_folders());
    name_.empty() ? write_list(session.out, formats) : write_file(session.out, formats);
    return exit_success;
  }

 private:
  void write_list(Output& out, const std::vector<FormatListing>& formats) const {
    Rows rows{{"name", "about", "source"}, {}};
    const auto columns = std::make_shared<const ColumnNames>(rows.columns);
    TextTable table;
    table.keep_long_text();
    for (const std::string& title : rows.columns) table.add_column(title, TextTable::Align::left);
    for (const FormatListing& format : formats) {
      rows.rows.emplace_back(columns, std::vector<Value>{format.name, format.about, format.source});
      table.add_row({format.name, format.about, format.source});
    }
    is_for_people(format_) ? write_table(out, format_, table) : write_rows(out, format_, rows);
  }

  void write_file(Output& out, const std::vector<FormatListing>& formats) const {
    const auto format = std::ranges::find(formats, name_, &FormatListing::name);
    if (format == formats.end())
      throw Error("{} is not a format; latdb formats lists them", in_quotes(name_));
    if (format->source == "reader")
      throw Error("{} has a reader of its own, and no format file", name_);
    out.write(format->text);
  }

  std::string name_;
  OutputFormat format_ = OutputFormat::table;
};

}  // namespace

std::unique_ptr<Command> make_formats_command() { return std::make_unique<FormatsCommand>(); }

}  // namespace latdb
