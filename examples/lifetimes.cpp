// The log-likelihood of right-censored lifetimes under a LogNormal, and its gradient.
// Usage: lifetimes FILE.csv, where the file has the columns "days" and "died".
#include <variate/variate.h>

#include <cstdio>

namespace vr = variate;

void print_likelihood(const char* csv) {
  const vr::Program program;
  const vr::ProgramGuard guard(program);
  const vr::Expr loc = vr::data("loc", {}, vr::DType::float64);
  const vr::Expr scale = vr::data("scale", {}, vr::DType::float64);
  const vr::Expr days = vr::data("days", {-1}, vr::DType::float64);
  const vr::Expr died = vr::data("died", {-1}, vr::DType::boolean);

  // Of someone who was still alive when last seen, all that is known is that the lifetime is longer.
  const vr::LogNormal lifetime(loc, scale);
  const vr::Expr total = sum(where(died, lifetime.log_prob(days), lifetime.log_survival_function(days)));
  const vr::Exprs slopes = gradients(total, {loc, scale});

  vr::Feeds feeds = vr::load_columns(csv, {{"days"}, {"died", vr::DType::boolean}});
  feeds.emplace_back("loc", 5.5);
  feeds.emplace_back("scale", 1.0);
  const std::vector<vr::Tensor> out = vr::Executor().run(program, feeds, {total, slopes[0], slopes[1]});
  std::printf("log-likelihood %.6f\n", out[0].item<double>());
  std::printf("gradient       %.6f %.6f\n", out[1].item<double>(), out[2].item<double>());
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: lifetimes FILE.csv\n", stderr);
    return 2;
  }
  try {
    print_likelihood(argv[1]);
  } catch (const vr::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
