#pragma once
// All that a generated module includes.

// clang-format off
#include "variate/executor/cuda/device/platform.h"
// clang-format on
#include "variate/executor/cuda/device/draws.h"
#include "variate/executor/cuda/device/rows.h"
#include "variate/executor/cuda/device/scatter.h"
#include "variate/ops/lanewise.h"
