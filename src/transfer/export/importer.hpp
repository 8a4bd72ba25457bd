#pragma once

#include "src/store/ingest/ingest.hpp"

namespace latdb {

// Stores whatever files a command was given. An export among them is taken in as merge takes a
// database: its runs keep their names and sources.
class Importer : public Ingester {
 public:
  using Ingester::Ingester;

  // As add_file(), which would read an export as one source.
  Ingested add(Input& input, const std::optional<RaceRound>& round = std::nullopt);

 private:
  Ingested add_export(Input& input, const std::optional<RaceRound>& round);
};

}  // namespace latdb
