#pragma once
// Every op that a back end compiles from its struct.

#include "variate/ops/arithmetic_ops.h"
#include "variate/ops/bessel_ops.h"
#include "variate/ops/cast_ops.h"
#include "variate/ops/elementary_ops.h"
#include "variate/ops/gamma_ops.h"
#include "variate/ops/incomplete_ops.h"
#include "variate/ops/logic_ops.h"
#include "variate/ops/logistic_ops.h"
#include "variate/ops/normal_ops.h"
#include "variate/ops/trigonometric_ops.h"

namespace variate::op {

using Basic = List<Arithmetic, Logic, Casts>;
using Functions = List<Elementary, Trigonometric, Logit, LogisticStages, NormalFunctions, GammaFunctions,
                       IncompleteFunctions, BesselFunctions>;

}  // namespace variate::op
