#pragma once

#include <exception>

#include "src/store/ingest/ingest.hpp"

namespace latdb {

// What an ingest would make of a file.
struct Preview {
  Ingested result;
  // As the file has them, with the columns of the view `samples` that any of them fills.
  Rows first_samples;
  std::exception_ptr failure;  // What would stop the ingest. The rest is what was known by then.
};

// Reads all of `input`, and stores nothing.
Preview preview_file(Input& input, const ReadOptions& options);

}  // namespace latdb
