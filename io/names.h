#pragma once

#include "variate/core/names.h"

namespace variate::io {

using variate::excerpt, variate::fail_unknown, variate::lower_case, variate::Names, variate::names_of;

}  // namespace variate::io
