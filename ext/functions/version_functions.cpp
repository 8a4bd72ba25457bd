// latdb_version(): the release that the functions are from, such as '1.2.0'.
#include "ext/functions/families.hpp"

namespace latdb::ext {

Family version_functions() {
  static constexpr Function functions[] = {
      scalar("latdb_version()", [](const Arguments&) -> Result { return Text{LATDB_VERSION}; }),
  };
  return functions;
}

}  // namespace latdb::ext
