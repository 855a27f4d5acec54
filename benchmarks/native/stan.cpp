// Three of the programs in Stan Math, with its GLM densities and its vectors of one `var` where they apply.
// Usage: stan MODEL SECONDS FOLDER, where FOLDER holds each feed as raw float64 under its name.
// benchmarks/run builds it; the guard is for the linter, which runs without Stan.
#if __has_include(<stan/math.hpp>)
#include <stan/math.hpp>
// After the above, which must come before Eigen.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stan/model/indexing.hpp>

#include "timing.h"

namespace {

using namespace stan::math;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Parameters = var_value<VectorXd>;
using Results = std::vector<double>;

struct Feeds {
  VectorXd operator[](const char* name) const {
    VectorXd values(std::filesystem::file_size(folder / name) / sizeof(double));
    std::ifstream(folder / name, std::ios::binary)
        .read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(double));
    return values;
  }
  std::vector<int> integers(const char* name, int offset) const {
    const VectorXd values = (*this)[name].array() + offset;
    return {values.begin(), values.end()};
  }

  std::filesystem::path folder;
};

/// The part that eight_schools and radon share.
struct Hierarchy {
  Hierarchy(double mu, double log_tau, const VectorXd& eta) : mu(mu), log_tau(log_tau), eta(eta) {}

  var prior(double tau_scale) const {
    return std_normal_lpdf<false>(eta) + normal_lpdf<false>(mu, 0, 5) +
           cauchy_lpdf<false>(tau, 0, tau_scale) + log_tau;
  }
  Parameters theta() const { return add(mu, multiply(tau, eta)); }
  void differentiate(var total, Results& results) const {
    total.grad();
    results = {total.val(), mu.adj(), log_tau.adj()};
    results.insert(results.end(), eta.adj().begin(), eta.adj().end());
  }

  var mu, log_tau, tau = exp(log_tau);
  Parameters eta;
};

auto eight_schools(const Feeds& feeds) {
  return [mu = feeds["mu"][0], log_tau = feeds["log_tau"][0], eta = feeds["eta"], y = feeds["y"],
          sigma = feeds["sigma"]](Results& results) {
    const Hierarchy schools(mu, log_tau, eta);
    schools.differentiate(schools.prior(5) + normal_lpdf<false>(y, schools.theta(), sigma), results);
  };
}

auto radon(const Feeds& feeds) {
  return [mu = feeds["mu"][0], log_tau = feeds["log_tau"][0], eta = feeds["eta"], slope = feeds["slope"],
          log_sigma = feeds["log_sigma"][0], group = stan::model::index_multi(feeds.integers("group", 1)),
          x = MatrixXd(feeds["x"]), y = feeds["y"]](Results& results) {
    const Hierarchy counties(mu, log_tau, eta);
    const Parameters beta(slope), intercept = stan::model::rvalue(counties.theta(), "theta", group);
    const var noise = log_sigma;
    counties.differentiate(counties.prior(1) + normal_id_glm_lpdf<false>(y, x, intercept, beta, exp(noise)),
                           results);
    results.insert(results.end(), {beta.adj()[0], noise.adj()});
  };
}

auto logistic(const Feeds& feeds) {
  const VectorXd w = feeds["w"], rows = feeds["x"];
  const MatrixXd x = rows.reshaped(w.size(), rows.size() / w.size()).transpose();
  return [w, x, y = feeds.integers("y", 0)](Results& results) {
    const Parameters beta(w);
    var total = bernoulli_logit_glm_lpmf<false>(y, x, 0.0, beta);
    total.grad();
    results = {total.val()};
    results.insert(results.end(), beta.adj().begin(), beta.adj().end());
  };
}

template <class Model>
void report(const Model& model, double seconds) {
  Results results;
  const double median = benchmarks::median_seconds(seconds, [&] {
    model(results);
    recover_memory();
  });
  std::printf(R"({"seconds": %g, "results": [)", median);
  for (std::size_t i = 0; i < results.size(); ++i) std::printf("%s%.17g", i ? ", " : "", results[i]);
  std::puts("]}");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: stan MODEL SECONDS FOLDER\n", stderr);
    return 2;
  }
  const std::string model = argv[1];
  const double seconds = std::stod(argv[2]);
  const Feeds feeds{argv[3]};
  if (model == "eight_schools") report(eight_schools(feeds), seconds);
  if (model == "radon") report(radon(feeds), seconds);
  if (model == "logistic") report(logistic(feeds), seconds);
}
#endif
