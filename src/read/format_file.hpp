#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/read/options.hpp"

// A format without code: a way to recognise a file, and the options that read it.
// docs/formats.md describes the keys.
namespace latdb {

// One layout of a format, with the keys that its file has for all of them.
struct FormatVariant {
  bool recognises(std::string_view opening) const;
  // Whether the field that the user `typed` can only be that of other lines than the variant's.
  bool lacks_field(const std::string& typed, std::string_view opening) const;
  // Whether `opening` has a latency of the user's own, which a general reader would find.
  bool has_other_latency(std::string_view opening) const;
  // The options that the user `typed`, with the variant's wherever they leave room. Adds to `notes`
  // what the receipt should say.
  ReadOptions completing(const ReadOptions& typed, std::vector<std::string>& notes) const;
  // Throws "path:line: cause" for the line of `key`.
  [[noreturn]] void fail(std::string_view key, std::string_view cause) const;

  std::vector<std::string> marks;
  std::vector<std::string> keys;
  std::string detect;
  std::string note;
  std::string refuse;
  std::string record;
  bool yields = false;
  std::map<std::string, std::vector<std::string>, std::less<>> settings;  // By ReadOption.
  std::vector<ReadOptions::Renaming> renamings;

  std::string path;
  std::map<std::string, std::int64_t, std::less<>> lines;  // Of the keys.
};

struct FormatFile {
  // The first that recognises the start of `text`. If the user has named the format, it is looked
  // for in all of `text`.
  const FormatVariant* variant_for(std::string_view text, bool is_named) const;

  std::string name;
  std::string path;
  std::string text;
  std::string about;
  std::vector<FormatVariant> variants;  // At least one.
};

// These throw, with the file, line and cause, if one is broken.
FormatFile load_format_file(const std::string& path);
// Each folder's, by name. A folder need not exist.
std::vector<FormatFile> users_format_files(std::span<const std::string> folders);

// Those of src/read/formats, which are not checked at each start.
const std::vector<FormatFile>& built_in_format_files();
// The one among them that refuses tools' summaries.
const FormatFile& summaries_file();

}  // namespace latdb
