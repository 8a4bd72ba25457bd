#pragma once

#include "ext/functions/function.hpp"

namespace latdb::ext {

// Each is defined in the file of its name, and listed in host/register.cpp.
Family view_functions();
Family decade_functions();
Family deviation_functions();
Family distribution_functions();
Family gate_functions();
Family histogram_functions();
Family percentile_functions();
Family regression_functions();
Family summary_functions();
Family trend_functions();
Family history_functions();
Family version_functions();

}  // namespace latdb::ext
