#pragma once

#include "variate/ops/incomplete_beta_ops.h"
#include "variate/ops/incomplete_gamma_ops.h"

namespace variate::op {

using IncompleteFunctions =
    List<GammaTail, LogGammaTail, LogGammaTailDx, LogGammaTailDa, LogGammaTailDaa, LogGammaTailInverse,
         GammaDrawSlope, GammaLogDrawSlope, GammaLogDrawSlopeDa, Betainc, LogBetainc, LogBetaincRate<true>,
         LogBetaincRate<false>, LogBetaincSlope<true>, LogBetaincSlope<false>,
         LogBetaincCurvature<true, true>, LogBetaincCurvature<true, false>, LogBetaincCurvature<false, false>,
         LogBetaincInverseLogit, BetaLogitSlope, BetaLogitCurvature<true>, BetaLogitCurvature<false>>;

}  // namespace variate::op
