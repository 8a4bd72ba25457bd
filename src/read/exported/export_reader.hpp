#pragma once

#include <memory>
#include <optional>
#include <string>

#include "src/read/exported/export_rows.hpp"

namespace latdb {

// Whether ingest would read `input` as an export.
bool is_export(const Input& input, const ReadOptions& options);

// Reads what `latdb export` wrote. Unlike other files, an export holds many sources.
class ExportReader {
 public:
  // What an export says about a source. Its format, field, context and size are on its first row
  // only.
  struct Source {
    std::string run;
    std::string name;
    std::optional<double> created_at;
    StringMap tags;
    std::string format = "export";
    std::string value_field = "wall_us";
    std::string context = "{}";
    std::string plan = "{}";
    std::string unknown_statuses = "{}";
    std::string fingerprint;
    std::int64_t samples = 0;
    std::string race;  // Empty if it is no round of one.
    std::int64_t round = 0;
    std::int64_t looks = 0;
    bool is_duet = false;
    std::optional<std::string> log;
    std::string fixed_fields = "{}";
    std::optional<double> removed_before;
    // These two are known once its samples have been read.
    std::string marks;  // Between spaces.
    bool is_edited = false;
  };

  ExportReader(Input& input, const ReadOptions& options);
  ~ExportReader();

  // Describes the source that read_samples() will read next.
  std::optional<Source> next_source();
  // Gives `source` a fingerprint of its own if its samples are not those that were exported.
  void read_samples(Source& source, Sink& sink);

  Receipt& receipt();

 private:
  struct State;

  void read_run(Source& source);
  void read_origin(Source& source);
  // Returns why the row is unusable, or nothing.
  std::string read_row(Sink& sink);

  std::unique_ptr<State> state_;
};

}  // namespace latdb
