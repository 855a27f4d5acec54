// An outside project, built against the installed package. It reaches every layer.
#include <variate/variate.h>

#if defined(EIGEN_WORLD_VERSION) || defined(FMT_VERSION) || defined(NLOHMANN_JSON_VERSION_MAJOR) || \
    defined(TBB_VERSION_MAJOR) || defined(XSIMD_VERSION_MAJOR)
#error "<variate/variate.h> must not bring in the libraries that Variate is built on"
#endif

#include <cmath>
#include <cstdio>

namespace vr = variate;

int main() {
  vr::Program program;
  const vr::Expr loc = program.add_input("loc", {}, vr::DType::float64);
  program.add_output("slope", vr::gradients(vr::Normal(loc, 2.0).log_prob(3.0), {loc})[0]);

  const vr::Program loaded = vr::program_from_json(vr::program_to_json(program));
  const double slope = vr::Executor().run(loaded, {{"loc", 1.0}}, {loaded.output("slope")})[0].item<double>();
  std::printf("slope %g, expected (3 - 1) / 4\n", slope);
  return std::abs(slope - 0.5) < 1e-15 ? 0 : 1;
}
