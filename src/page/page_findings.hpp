#pragma once

#include "ext/explain/question.hpp"
#include "src/page/json_text.hpp"
#include "src/store/file/database.hpp"

namespace latdb {

// What `explain` answers, as `Findings`. If it cannot, they hold the reason.
JsonText page_findings(Database& whole, const explain::Question& question);

}  // namespace latdb
