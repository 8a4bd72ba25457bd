#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>

#include "src/render/output.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb {

// An Output to the file that the user named, which appears whole or not at all.
//
//   OutputFile file(path, session.database_path, inputs);
//   write_page(file);
//   file.commit();
//
// Until commit(), a file already at `path` stays as it is. A symbolic link is followed and kept.
// The file has the mode and group of the one that it replaces, but is no more readable than the
// inputs; see src/system/privacy.hpp.
// "-" is stdout; it, /dev/stdout, a device or a FIFO is written as the text comes.
class OutputFile final : public Output {
 public:
  // Throws if `path` cannot be written, is that or another database, is one of `inputs` (where "-"
  // is stdin), or has the name of a compressed file.
  OutputFile(const std::string& path, const std::string& database_path,
             std::span<const std::string> inputs);
  ~OutputFile() override;

  void commit();

 private:
  void open_draft();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;  // What commit() replaces. Empty if the text goes straight to its place.
  std::string draft_;   // The draft's name, while it has one.
  std::optional<mode_t> mode_;  // For the file, if not the one that the draft was made with.
  std::optional<OrderlyStop> orderly_stop_;
  Descriptor file_;
};

// What follows the last dot of the file's name, in lower case.
std::string extension_of(const std::string& path);

}  // namespace latdb
