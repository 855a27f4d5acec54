// What must hold for every family, whatever its formulas.

#include <set>

#include "tests/distributions/walk.h"
#include "variate/io/program_file.h"

namespace variate::test {
namespace {

constexpr std::int64_t draw_count = 20'000;

Expr draws_of(const Distribution& d, std::int64_t count) { return d.sample({count}, 1).eval(); }

/// A method, called by its name as a program file would. Those that take a value get x.
Expr call(const std::string& name, const Distribution& d, const Expr& x) {
  const DistributionRegistry::Entry& entry = *distribution_registry().find(name);
  Arguments args{{d, name == "quantile" ? broadcast_like(0.3, x) : x, x + 1}};
  args.positional.resize(entry.signature.params.size());
  return entry(args).tensor();
}

/// Every method that the family has, by name.
std::map<std::string, Expr> every_method(const Distribution& d, const Expr& x) {
  std::map<std::string, Expr> results;
  for (int i = 0; i < method_count; ++i) {
    const std::string name(name_of(static_cast<Method>(i)));
    if (d.has(static_cast<Method>(i))) results[name] = call(name, d, x);
  }
  return results;
}

}  // namespace

TEST_CASE("every registered family has a row, and every row's family is registered") {
  std::set<std::string> with_rows;
  for_each_family([&](const FamilyRow&, const Distribution& d) { with_rows.emplace(d.name()); });
  for (const auto& named : distribution_registry().entries()) {
    if (named.second.role != DistributionRegistry::Role::family) continue;
    CHECK_MESSAGE(with_rows.erase(named.first) == 1, named.first);
  }
  CHECK(with_rows.empty());
}

TEST_CASE("every family has the methods that its kind promises") {
  for_each_family([](const FamilyRow&, const Distribution& d) {
    CHECK(d.has(Method::log_prob));
    CHECK(d.has(Method::sample));
    const bool is_vector_mixture = d.name() == "MixtureSameFamily" && !d.is_scalar_event();
    if (!d.support().discrete && !is_vector_mixture) CHECK(d.has(Method::rsample));
    if (d.is_scalar_event() && d.name() != "VonMises") CHECK(d.has(Method::quantile));
  });
}

TEST_CASE("every method has the batch's shape and dtype, and float32 agrees with float64") {
  for_each_family([](const FamilyRow& row, const Distribution& wide) {
    const Distribution single = row.make(constants(row.params, DType::float32));
    const Shape batch = single.batch_shape(), event = single.event_shape();
    const Expr x = draws_of(single, 3);
    const bool has_indices = single.support().indices;
    const std::map<std::string, Expr> references =
        every_method(wide, has_indices ? x : cast(x, DType::float64));
    for (const auto& named : every_method(single, x)) {
      const std::string& name = named.first;
      INFO(name);
      const Tensor value = named.second.eval();
      const bool is_point = name == "sample" || name == "mode" || name == "quantile";
      CHECK(value.dtype() == (has_indices && is_point ? DType::int64 : DType::float32));
      Shape shape = batch + event;
      if (name == "entropy") shape = batch;
      if (name == "covariance") shape = batch + event + event;
      if (name.find("prob") != std::string::npos || name.find("cdf") != std::string::npos ||
          name.ends_with("function") || name == "quantile") {
        shape = Shape{3} + batch;
      }
      CHECK(to_string(value.shape()) == to_string(shape));
      if (name.ends_with("sample")) continue;
      const Expr want = as_real(references.at(name)), got = cast(value, DType::float64);
      CHECK(close_to(where(isnan(got) && isnan(want), 0, got), where(isnan(want), 0, want), 2e-4));
    }
  });
}

TEST_CASE("a NaN value gives NaN, and a value outside the support has no mass") {
  for_each_family([](const FamilyRow&, const Distribution& d) {
    const Expr lost = full_like(d.like(), nan);
    CHECK(all(isnan(d.log_prob(lost))).eval().item<bool>());
    if (!d.has(Method::cdf)) return;
    for (const Method tail :
         {Method::cdf, Method::log_cdf, Method::survival_function, Method::log_survival_function}) {
      INFO(std::string(name_of(tail)));
      CHECK(all(isnan(d.tail(tail, lost))).eval().item<bool>());
      for (const Expr& x : {d.support().lowest() - 1, Expr(-inf)})
        CHECK(agree(d.tail(tail, x), tail_below_support(tail), 0));
      for (const Expr& x : {d.support().highest() + 1, Expr(inf)})
        CHECK(agree(d.tail(tail, x), tail_above_support(tail), 0));
    }
    for (const Expr& x : {d.support().lowest() - 1, d.support().highest() + 1, Expr(-inf), Expr(inf)}) {
      CHECK(agree(d.log_prob(x), -inf, 0));
    }
    if (d.support().kind.whole) CHECK(agree(d.log_prob(d.support().lowest() + 0.5), -inf, 0));
    CHECK(agree(d.log_prob_between(-inf, inf), 0, 0));
  });
}

TEST_CASE("a NaN parameter is an error in every method, or else gives NaN") {
  for_each_family([](const FamilyRow& row, const Distribution& good) {
    const Expr x = draws_of(good, 1);
    for (std::size_t i = 0; i < row.params.size(); ++i) {
      INFO("parameter ", i);
      Exprs params = constants(row.params);
      params[i] = params[i] * nan;
      const Distribution bad = row.make(params);
      for (const auto& named : every_method(bad, x)) {
        INFO(named.first);
        CHECK(error_of([&] { named.second.eval(); }) != "no error");
      }
    }
    Exprs params = constants(row.params);
    if (params.empty() || good.event_rank() > 0) return;
    params[0] = params[0] * nan;
    CHECK(all(isnan(row.make(params).copy({{"validate_args", false}}).log_prob(x))).eval().item<bool>());
  });
}

TEST_CASE("the four tails agree with each other") {
  for_each_with(Method::cdf, [](const FamilyRow&, const Distribution& d) {
    const Expr x = draws_of(d, 50);
    CHECK(close_to(d.cdf(x) + d.survival_function(x), 1, 1e-13));
    CHECK(close_to(exp(d.log_cdf(x)), d.cdf(x), 1e-13));
    CHECK(close_to(exp(d.log_survival_function(x)), d.survival_function(x), 1e-13));
    CHECK(close_to(exp(d.log_prob_between(x, x + 1)), d.cdf(x + 1) - d.cdf(x), 1e-13));
  });
}

TEST_CASE("the density integrates to the cdf, and the mass sums to it") {
  for_each_with(Method::quantile, [](const FamilyRow&, const Distribution& d) {
    const auto steps = [&](int count) {
      return per_event(arange(0, count, 1, DType::float64), d.batch_shape().rank());
    };
    if (d.support().discrete) {
      const Expr k = d.quantile(1e-15) + steps(2000);
      if (d.support().kind.whole) CHECK(close_to(cumsum(d.prob(k), 0), d.cdf(k), 1e-11));
      return;
    }
    // Simpson's rule on 4,000 pieces of equal mass, which leave out 2% at each end.
    const Expr ends = Expr(d.quantile(0.02 + 0.96 * steps(4001) / 4000).eval());
    const Expr low = slice(ends, {0}, {0}, {4000}), high = slice(ends, {0}, {1}, {4001});
    const Expr pieces = (high - low) * (d.prob(low) + 4 * d.prob((low + high) / 2) + d.prob(high)) / 6;
    CHECK(close_to(sum(pieces, 0), 0.96, 1e-7));
  });
}

TEST_CASE("the quantile inverts the cdf, from either end") {
  for_each_with(Method::quantile, [](const FamilyRow&, const Distribution& d) {
    const Expr p = levels(d), x = d.quantile(p);
    CHECK(close_to(d.quantile_at(Level::of(1 - p).flipped()), x, 1e-10));
    if (d.support().kind.whole) {
      CHECK(all(d.cdf(x) >= p && d.cdf(x - 1) < p).eval().item<bool>());
    } else if (!d.support().discrete) {
      CHECK(close_to(d.cdf(x) / p, 1, 1e-10));
      CHECK(close_to(d.quantile(0.0), d.support().lowest(), 1e-14));
      CHECK(close_to(d.quantile(1.0), d.support().highest(), 1e-14));
    }
    const Expr refused = d.quantile(before_batch({-0.5, 1.5, nan}, d));
    CHECK(all(d.support().indices ? refused == -1 : isnan(refused)).eval().item<bool>());
  });
}

TEST_CASE("draws lie in the support, and follow the cdf and the moments") {
  for_each_family([](const FamilyRow& row, const Distribution& d) {
    for (const bool reparameterized : {false, true}) {
      if (reparameterized && !d.has(Method::rsample)) continue;
      const Expr x = (reparameterized ? d.rsample({draw_count}, 2) : d.sample({draw_count}, 1)).eval();
      CHECK(all(d.support().contains(x) && isfinite(d.log_prob(x))).eval().item<bool>());
      if (d.has(Method::quantile)) {
        const Expr cuts = d.quantile(levels(d)).eval();
        CHECK(averages(unsqueeze(x, 1) <= cuts, d.cdf(cuts)));
      }
      if (d.has(Method::entropy)) CHECK(averages(-d.log_prob(x), d.entropy()));
      if (!d.has(Method::mean) || row.circular) continue;
      const Expr centred = x - d.mean();
      CHECK(averages(x, d.mean()));
      if (d.has(Method::variance)) {
        CHECK(averages(where(isfinite(d.variance()), square(centred), 0), d.variance()));
        CHECK(close_to(where(isnan(d.variance()), 0, square(d.stddev())),
                       where(isnan(d.variance()), 0, d.variance()), 1e-13));
      }
      if (d.has(Method::covariance))
        CHECK(averages(unsqueeze(centred, -1) * unsqueeze(centred, -2), d.covariance()));
    }
  });
}

TEST_CASE("no draw is more likely than the mode") {
  for_each_with(Method::mode, [](const FamilyRow&, const Distribution& d) {
    CHECK_FALSE(any(d.log_prob(draws_of(d, 200)) > d.log_prob(d.mode()) + 1e-12).eval().item<bool>());
  });
}

TEST_CASE("gradients in every parameter match finite differences") {
  for_each_family([](const FamilyRow& row, const Distribution& d) {
    const Expr x = draws_of(d, 4);
    for (const auto& named : every_method(d, x)) {
      const std::string& name = named.first;
      const bool is_step = d.support().discrete && (name == "quantile" || name == "mode");
      if (name.ends_with("sample") || is_step) continue;
      INFO(name);
      const Expr is_finite = isfinite(named.second).eval();
      CHECK(slopes_match(row.params,
                         [&](const Exprs& p) { return where(is_finite, call(name, row.make(p), x), 0); }));
    }
  });
}

TEST_CASE("the gradients of draws are those of the moments") {
  for_each_with(Method::rsample, [](const FamilyRow& row, const Distribution&) {
    if (row.biased_gradient) return;
    const Exprs params = constants(row.params);
    const Distribution d = row.make(params);
    const Expr x = d.rsample({draw_count / 10}, 3), weights = Noise(d.like(), 4).uniform();
    // Each has a mean of 0 whatever the parameters, and so has its gradient.
    Exprs surprises;
    if (d.has(Method::cdf)) surprises.push_back(d.cdf(x) - 0.5);
    if (d.has(Method::entropy)) surprises.push_back(d.log_prob(x) + d.entropy());
    if (!row.circular && d.has(Method::variance) && all(isfinite(d.variance())).eval().item<bool>())
      surprises.push_back(weights * (x - d.mean()));
    for (const Expr& surprise : surprises) {
      for (const Expr& param : params) {
        // The slope of each draw's term, as the gradient in a weight of its own.
        const Expr each = broadcast_like(Expr(Tensor(1.0)), surprise);
        const Expr slope = sum(gradients(each * surprise, {param})[0] * Noise(param, 5).uniform());
        CHECK(averages(sum_event(gradients(slope, {each})[0], surprise.rank() - 1), 0));
      }
    }
  });
}

TEST_CASE("a family's KL against itself is the mean log ratio") {
  for_each_family([](const FamilyRow& row, const Distribution& p) {
    Exprs params = constants(row.params);
    for (Expr& param : params) param = param * 0.9;
    const Distribution q = row.make(params);
    if (!has_kl_divergence(p, q)) return;
    const Expr x = draws_of(p, draw_count), ratio = p.log_prob(x) - q.log_prob(x), kl = kl_divergence(p, q);
    CHECK(close_to(kl_divergence(p, p), 0, 1e-12));
    CHECK(averages(where(isfinite(kl), ratio, 0), kl));
    CHECK(agree(as_real(any(ratio == inf, 0)), as_real(kl == inf), 0));
  });
}

TEST_CASE("every method survives dynamic shapes and a round trip through the program file") {
  for_each_family([](const FamilyRow& row, const Distribution& fixed) {
    const Expr x = draws_of(fixed, 2);
    const std::map<std::string, Expr> references = every_method(fixed, x);
    Program program;
    const ProgramGuard guard(program);
    Exprs params;
    Feeds feeds;
    for (const Tensor& param : row.params) {
      Shape declared = param.shape();
      if (!declared.empty() && fixed.batch_shape().rank() > 0 && fixed.is_scalar_event())
        declared[0] = dynamic;
      feeds.emplace_back(fmt::format("p{}", params.size()), param);
      params.push_back(data(feeds.back().name, declared, DType::float64));
    }
    for (const auto& named : every_method(row.make(params), x)) program.add_output(named.first, named.second);
    const Program loaded = program_from_json(program_to_json(program));
    for (const Program::Named& output : program.outputs()) {
      INFO(output.name);
      const Tensor before = Executor({}, 7).run(program, feeds, {output.value})[0];
      const Tensor want = output.name.ends_with("sample") ? before : references.at(output.name).eval();
      CHECK(holds(before, want.shape(), want.to_vector<double>(), 1e-12));
      CHECK(holds(Executor({}, 7).run(loaded, feeds, {loaded.output(output.name)})[0], before.shape(),
                  before.to_vector<double>(), 0));
    }
  });
}

}  // namespace variate::test
