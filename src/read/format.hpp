#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "src/read/reading.hpp"
#include "src/read/routes/routes.hpp"

namespace latdb {

// A format that has a reader. The others are FormatFiles.
struct Format {
  std::string_view name;  // For --from and the receipt. Empty if `read` only refuses the file.
  std::string_view about;
  // Whether the file's opening is in this format. Consumes nothing. Null if a format file says so.
  bool (*detect)(const Input&, const ReadOptions&);
  void (*read)(Reading&);
  enum class Holds : std::uint8_t { samples, profile, profile_without_unit } holds = Holds::samples;
};

// Reads `input` into `sink`, in the format that the options name or else the content shows.
// If that throws, `receipt` holds what was known by then. It follows the `routes`, and adds to
// them.
void read_input(Input& input, const ReadOptions& options, Sink& sink, Receipt& receipt,
                Routes* routes = nullptr);

}  // namespace latdb
