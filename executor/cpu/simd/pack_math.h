#pragma once
// The transcendental part of the vocabulary, for packs. Each function has a short path for ordinary arguments
// and mends the other lanes behind one test. xsimd's versions are slower, wrong at the edges, or choose their
// method by looking at all lanes, which makes a result depend on its neighbours.

#include "variate/executor/cpu/simd/exp_log.h"
#include "variate/executor/cpu/simd/pow.h"
#include "variate/executor/cpu/simd/trigonometry.h"
