// The price and greeks of a call on the average of a stock's daily prices over a year, by simulation.
// Usage: asian_option [PATHS]
#include <variate/variate.h>

#include <cstdio>
#include <string>

using namespace variate;

void print_greeks(bool geometric, double path_count) {
  constexpr int steps = 252;
  constexpr double strike = 100, rate = 0.05, dt = 1.0 / steps;
  const Program program;
  const ProgramGuard guard(program);
  const Expr spot = data("spot", {}), vol = data("vol", {}), paths = data_size("paths");
  const Expr t = dt * arange(1, steps + 1);
  // Of shape [paths, steps], but taken a few paths at a time and never stored.
  const Expr z = Normal(replicate(full({steps}, 0), paths), 1).sample();
  const Expr log_growth = (rate - square(vol) / 2) * t + vol * sqrt(dt) * cumsum(z, 1);
  const Expr average = spot * (geometric ? exp(mean(log_growth, 1)) : mean(exp(log_growth), 1));
  const Expr payoff = exp(-rate) * relu(average - strike), price = mean(payoff);
  const Exprs fetches = joined({price, stddev(payoff) / sqrt(paths)}, gradients(price, {spot, vol}));

  // Each path's delta is a step, so gamma takes a difference, of runs that repeat the same noise.
  Executor executor;
  const auto at = [&](double s) {
    return executor.run(program, {{"spot", s}, {"vol", 0.2}, {"paths", path_count}}, fetches, Generator{1});
  };
  const double gamma = (at(100.5)[2].item<double>() - at(99.5)[2].item<double>()) / (100.5 - 99.5);
  std::printf("%-10s", geometric ? "geometric" : "arithmetic");
  for (const Tensor& figure : at(100)) std::printf(" %8.4f", figure.item<double>());
  std::printf(" %8.4f\n", gamma);
}

int main(int argc, char** argv) {
  try {
    std::puts("average       price    error    delta     vega    gamma");
    for (const bool geometric : {false, true}) print_greeks(geometric, argc > 1 ? std::stod(argv[1]) : 1e6);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\nusage: asian_option [PATHS]\n", error.what());
    return 1;
  }
}
