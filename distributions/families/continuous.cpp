#include "variate/distributions/builtins.h"
#include "variate/distributions/families/beta.h"
#include "variate/distributions/families/chi2.h"
#include "variate/distributions/families/continuous_bernoulli.h"
#include "variate/distributions/families/exponential.h"
#include "variate/distributions/families/fisher_snedecor.h"
#include "variate/distributions/families/gamma.h"
#include "variate/distributions/families/generalized_pareto.h"
#include "variate/distributions/families/gumbel.h"
#include "variate/distributions/families/half_cauchy.h"
#include "variate/distributions/families/half_normal.h"
#include "variate/distributions/families/inverse_gamma.h"
#include "variate/distributions/families/kumaraswamy.h"
#include "variate/distributions/families/logistic.h"
#include "variate/distributions/families/pareto.h"
#include "variate/distributions/families/student_t.h"
#include "variate/distributions/families/von_mises.h"
#include "variate/distributions/families/weibull.h"

namespace variate {

Distribution Chi2Law::equivalent() const { return Gamma(df / 2, 0.5); }

void register_continuous_families(DistributionRegistry& registry) {
  registry.add<Gumbel, Logistic, StudentT, VonMises>();
  registry.add<Exponential, Gamma, InverseGamma, Chi2, HalfNormal, HalfCauchy, Weibull, Pareto,
               GeneralizedPareto, FisherSnedecor>();
  registry.add<Beta, Kumaraswamy, ContinuousBernoulli>();
}

}  // namespace variate
