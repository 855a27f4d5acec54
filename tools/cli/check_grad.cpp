// `check-grad`: the gradient of each output by each input and parameter, beside finite differences.

#include <cmath>
#include <random>

#include "commands.h"
#include "job.h"
#include "variate/core/autodiff.h"
#include "variate/core/fail.h"
#include "variate/core/listing.h"
#include "variate/core/subgraph.h"
#include "variate/executor/scope.h"
#include "variate/fit/in_float64.h"

namespace variate::cli {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Difference {
  double slope = 0, error = infinity;
};

/// One output of a job, in float64, as a function of feeds that can be nudged. Every run has the same noise.
class Probe {
 public:
  Probe(Job& job, const Expr& output) : executor_(job.executor), noise_(job.executor.generator()) {
    NodeMap<Expr> given;
    const auto add = [&](const std::string& name, const Tensor& value) {
      const Expr& input = job.program.input(name);
      const DType dtype = is_float(input.dtype()) ? DType::float64 : input.dtype();
      given[input.node()] = program_.add_input(name, input.shape(), dtype);
      feeds_.emplace_back(name, is_float(input.dtype()) ? value.to(dtype).clone() : value);
    };
    for (const Feed& feed : job.feeds) add(feed.name, feed.value);
    for (const Parameter& each : job.program.parameters()) add(each.name, global_scope().get(each.name));
    y_ = in_float64(output, given);
    weights_ = weights_for(run(y_).shape());
  }

  const Expr& y() const { return y_; }
  const Expr& input(const Feed& feed) const { return program_.input(feed.name); }
  Feeds& feeds() { return feeds_; }

  Tensor gradient(const Feed& feed) { return run(gradients({y_}, {input(feed)}, {weights_})[0]); }

  /// Of central differences over ever shorter steps, the one that is nearest to the one before.
  Difference difference(double& x) {
    const double size = std::abs(x), shortest = 1e-8 * (size > 0 ? std::clamp(size, 1e-12, 1.0) : 1);
    Difference best, longer;
    for (double step = 0.01 * std::max(size, 1.0); step > shortest && size + step > size;) {
      const Difference now = central_difference(x, step);
      const double change = std::abs(now.slope - longer.slope), rounding = now.error + longer.error;
      const bool has_settled = change <= 1e-3 * std::abs(now.slope) + 100 * rounding;
      if (has_settled && change + rounding < best.error) best = {now.slope, change + rounding};
      longer = now;
      step /= 8;
    }
    return best;
  }

 private:
  /// Unequal, since errors could cancel in a plain sum, as they would for softmax.
  static Tensor weights_for(const Shape& shape) {
    Tensor weights(DType::float64, shape);
    std::minstd_rand engine;
    std::generate_n(weights.data<double>(), weights.size(), [&] {
      return weights.size() == 1 ? 1 : 0.5 + static_cast<double>(engine()) / std::minstd_rand::max();
    });
    return weights;
  }

  Tensor run(const Expr& fetch) { return executor_.run(program_, feeds_, {fetch}, noise_)[0]; }

  /// Its error is that of rounding alone, or infinite if a step leaves the values that the program takes.
  Difference central_difference(double& x, double step) {
    const double start = x, high = x + step, low = x - step;
    Difference sum{0, 0};
    try {
      x = high;
      const Tensor above = run(y_);
      x = low;
      const Tensor below = run(y_);
      for (std::int64_t i = 0; i < weights_.size(); ++i) {
        const double a = above.values<double>()[i], b = below.values<double>()[i];
        if (a == b && !std::isfinite(a)) continue;
        sum.slope += weights_.values<double>()[i] * (a - b) / (high - low);
        sum.error += std::numeric_limits<double>::epsilon() * (std::abs(a) + std::abs(b)) / (high - low);
      }
    } catch (const Error&) {
      sum.error = infinity;
    }
    x = start;
    return sum;
  }

  Executor& executor_;
  Generator noise_;
  Program program_;
  Feeds feeds_;
  Expr y_;
  Tensor weights_;
};

/// Whether the node is, or loops over, a draw that takes parameters, and so can jump when they move.
bool may_jump(const Expr& node) {
  if (node->op.kind == Kind::loop)
    return std::ranges::any_of(topological_order(node->attrs.subgraph("body").results), may_jump);
  return node->op.kind == Kind::draw && node->op.operand_count(*node.node()) > 0;
}

struct Reach {
  bool moves = false, jumps = false;
};

Reach reach_of(const Expr& x, const Expr& y) {
  NodeMap<Reach> reach{{x.node(), {true}}};
  for (const Expr& node : topological_order({y})) {
    Reach& own = reach[node.node()];
    for (const Expr& arg : node->args) {
      own.moves |= reach[arg.node()].moves;
      own.jumps |= reach[arg.node()].jumps;
    }
    own.jumps |= own.moves && may_jump(node);
  }
  return reach[y.node()];
}

struct Verdict {
  bool differs;
  std::string text;
};

Verdict compare(Probe& probe, Feed& feed, bool jumps) {
  constexpr std::int64_t most_elements = 16;
  constexpr double tolerance = 1e-6;
  const Tensor gradient = probe.gradient(feed);
  const std::int64_t size = gradient.size(), count = std::min(size, most_elements);
  std::int64_t checked = 0;
  for (std::int64_t n = 0; n < count; ++n) {
    const std::int64_t i = n * (size - 1) / std::max<std::int64_t>(count - 1, 1);
    const Difference estimate = probe.difference(feed.value.data<double>()[i]);
    if (estimate.error == infinity) continue;
    ++checked;
    const double slope = gradient.values<double>()[i];
    if (std::abs(slope - estimate.slope) <= tolerance * std::abs(estimate.slope) + 4 * estimate.error)
      continue;
    if (jumps) return {false, "not checked: it moves a draw that is no smooth function of its noise"};
    const std::string place = size > 1 ? " at " + to_string(unravel(i, gradient.shape())) : "";
    return {true, fmt::format("DIFFERS{}: the gradient is {:.9g}, but differences give {:.9g}", place, slope,
                              estimate.slope)};
  }
  if (checked == 0) return {false, "not checked: the differences settle on no finite value"};
  return {false, size == 1 ? "agrees" : fmt::format("agrees at {} of {} elements", checked, size)};
}

}  // namespace

std::string check_grad(const Options& options) {
  Job job(options);
  std::string text;
  int differing = 0;
  for (const Program::Named& output : job.program.outputs()) {
    if (!is_float(output.value.dtype())) continue;
    // This names a missing feed, or a bad one, as `run` does.
    at_place(options.program, [&] { job.executor.run(job.program.clone(true), job.feeds, {output.value}); });
    Probe probe = at_place(options.program, [&] { return Probe(job, output.value); });
    for (Feed& feed : probe.feeds()) {
      const Reach reach = reach_of(probe.input(feed), probe.y());
      if (!reach.moves || !is_float(probe.input(feed).dtype())) continue;
      Verdict verdict;
      try {
        verdict = compare(probe, feed, reach.jumps);
      } catch (const Error& error) {
        verdict = {false, "not checked: " + shown(error.what())};
      }
      differing += verdict.differs ? 1 : 0;
      text += fmt::format("{} by {}: {}\n", shown(output.name), shown(feed.name), verdict.text);
    }
  }
  if (text.empty()) fail("{}: no float output depends on a float input or parameter", options.program);
  if (differing > 0)
    throw Unfinished(fmt::format("{}: {} of the gradients differ", options.program, differing), text);
  return text;
}

}  // namespace variate::cli
