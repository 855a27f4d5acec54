#include "tests/executor/random_graph.h"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <limits>

namespace variate::test {
namespace {

using X = const Expr&;

}  // namespace

RandomGraph::RandomGraph(std::uint64_t seed, Values values, DType dtype, std::int64_t max_elements)
    : random_(seed), values_(values), dtype_(dtype), has_control_(seed % 5 == 4) {
  const ProgramGuard guard(program);
  const std::vector<std::int64_t> sizes{0, 1, 2, 2, 3, 3, 5, 8, 17, 17, 33, 70, 259, 601, 2050, 9001, 70001};
  Shape dims{max_elements + 1};
  // An input may drop an empty axis, so the others must be small enough without it.
  const auto is_too_large = [&](Shape shape) {
    std::replace(shape.begin(), shape.end(), 0, 1);
    return shape.size() > max_elements;
  };
  while (is_too_large(dims) || (dims.size() == 0 && below(4) != 0)) {
    dims = Shape::filled(1 + static_cast<int>(below(3)), 0);
    for (std::int64_t& dim : dims) dim = one_of(sizes);
  }
  for (std::int64_t count = 2 + below(3); count > 0; --count) add_input(dims);

  for (std::int64_t tries = 4 + below(24); tries > 0; --tries) {
    const Pair a = recent(), b = recent(), c = recent();
    const Step step = random_step(a.twin.shape());
    try {
      const Expr twin = step(a.twin, b.twin, c.twin);
      if (twin.shape().size() <= 2 * max_elements) pool_.push_back({step(a.value, b.value, c.value), twin});
    } catch (const Error&) {
      continue;  // the shapes do not suit this op
    }
  }
  outputs = {pool_.back().value, recent().value, recent().value};
}

const RandomGraph::Pair& RandomGraph::recent() {
  return pool_[std::max(below(std::ssize(pool_)), below(std::ssize(pool_)))];
}

void RandomGraph::add_input(const Shape& dims) {
  Shape shape = inputs.empty() ? dims : dims.from(static_cast<int>(below(dims.rank() + 1)));
  for (std::int64_t& dim : shape) dim = !inputs.empty() && below(4) == 0 ? 1 : dim;
  // A graph's inputs are all static, all dynamic, or dynamic in their large dimensions.
  const std::int64_t least_dynamic = std::array{1 << 30, 0, 20}[(dims.size() + dims.rank()) % 3];
  Shape declared = shape;
  for (std::int64_t& dim : declared) dim = dim >= least_dynamic ? dynamic : dim;
  inputs.push_back(data("x" + std::to_string(inputs.size()), declared, dtype_));
  input_shapes_.push_back(shape);
  pool_.push_back({inputs.back(), placeholder({dtype_, shape})});
}

Feeds RandomGraph::feeds(std::int64_t growth) {
  constexpr double inf = std::numeric_limits<double>::infinity();
  const bool has_specials = values_ != Values::smooth && below(2) == 0;
  Feeds made;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Shape shape = input_shapes_[i];
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (inputs[i].shape()[axis] == dynamic && shape[axis] > 1) shape[axis] += growth;
    }
    std::vector<double> numbers(shape.size());
    for (double& x : numbers) {
      x = values_ == Values::whole ? static_cast<double>(below(7) - 3)
                                   : std::uniform_real_distribution(-2.0, 2.0)(random_);
      if (has_specials && below(shape.size() + 4) < 2) x = one_of<double>({inf, -inf, std::nan("")});
    }
    made.emplace_back(program.inputs()[i].name, Tensor(numbers, shape).to(dtype_));
  }
  return made;
}

RandomGraph::Step RandomGraph::random_step(const Shape& shape) {
  if (has_control_ && below(3) == 0) return control_step(shape.rank(), 2);
  const std::int64_t kind = shape.empty() ? 0 : below(4);
  return bounded(kind < 2    ? elementwise_step()
                 : kind == 2 ? reduction_step(shape.rank())
                             : layout_step(shape));
}

RandomGraph::Step RandomGraph::control_step(int rank, int depth) {
  const auto inner_step = [&] {
    const std::int64_t kind = below(5);
    if (kind == 0 && depth > 1) return control_step(rank, depth - 1);
    return bounded(kind == 1 && rank > 0 ? reduction_step(rank) : elementwise_step());
  };
  const Step first = inner_step(), second = inner_step();
  const std::int64_t fewest = below(3);
  const auto flag = [](X c) { return max(c) > 0.37; };
  const Step branch = [=](X a, X b, X c) {
    const Expr wide = broadcast_like(a, b + c);
    return cond(
        flag(c), [&] { return broadcast_like(first(wide, b, c), wide); },
        [&] { return broadcast_like(second(wide, c, b), wide); });
  };
  const Step loop = [=](X a, X b, X c) {
    const Expr wide = broadcast_like(a, b + c);
    const auto body = [&](const Exprs& v) {
      return Exprs{v[0] + 1, broadcast_like(first(v[2], b, v[1]), wide),
                   broadcast_like(second(v[1], c, a), wide)};
    };
    return while_loop([&](const Exprs& v) { return v[0] < flag(c) + fewest; }, body, {0, wide, -wide})[1];
  };
  return below(2) == 0 ? branch : loop;
}

// Finite values are kept small, so that sums stay exact or well conditioned.
RandomGraph::Step RandomGraph::bounded(const Step& step) {
  if (values_ == Values::whole) {
    return [step](X a, X b, X c) {
      const Expr y = step(a, b, c);
      return where(abs(y) > 4 && isfinite(y), y - 4 * floor(y / 4), y);
    };
  }
  return below(2) == 0 ? step : [step](X a, X b, X c) { return atan(step(a, b, c)); };
}

RandomGraph::Step RandomGraph::elementwise_step() {
  std::vector<Step> steps{
      [](X a, X b, X) { return a + b; },
      [](X a, X b, X) { return -a - b; },
      [](X a, X b, X c) { return a * b + c; },
      [](X a, X b, X c) { return c - (-a * 2) * -b; },
      [](X a, X b, X) { return (a - 0) * 1 / 1 + broadcast_like(0, b); },
      [](X a, X b, X) { return broadcast_like(a, b); },
      [](X a, X b, X) { return square(-a) - stop_gradient(b) * 0; },
  };
  const std::vector<Step> stepwise{
      [](X a, X b, X c) { return where(a < b || !(c >= 1), b, c); },
      [](X a, X b, X c) { return maximum(a, minimum(b, abs(c))); },
      [](X a, X b, X) { return strong_multiply(a, sign(b)); },
      [](X a, X b, X) { return cast(cast(a != b, DType::int32) * 2 - 1, a.dtype()); },
      [](X a, X, X) { return cast(clip(cast(a, DType::int64), -2, 2), a.dtype()); },
  };
  const std::vector<Step> continuous{
      [](X a, X b, X) { return exp(-square(a)) * sigmoid(b); },
      [](X a, X b, X) { return a / (1 + square(b)); },
      [](X a, X b, X) { return log1p(square(a)) - tanh(b); },
      [](X a, X b, X) { return logaddexp(a, sqrt(1 + square(b))); },
      [](X a, X, X) { return softplus(a) * ndtr(a); },
      [](X a, X b, X) { return a * Noise(b).normal() + Noise(a).uniform(); },
  };
  const std::vector<Step>& more = values_ == Values::whole ? stepwise : continuous;
  steps.insert(steps.end(), more.begin(), more.end());
  return one_of(steps);
}

RandomGraph::Step RandomGraph::reduction_step(int rank) {
  const int axis = static_cast<int>(below(rank));
  const Axes axes = one_of<Axes>({{}, axis, axis, -1, Axes{0, -1}});
  const bool keep = below(3) != 0, flag = below(2) == 0;
  if (values_ == Values::whole) {
    return one_of<Step>({
        [=](X a, X, X) { return sum(a, axes, keep); },
        [=](X a, X b, X) { return sum(-broadcast_like(a, b), axes, keep); },
        [=](X a, X, X) { return a - max(a, axes, true); },
        [=](X a, X, X) { return min(a, axes, keep); },
        [=](X a, X, X) { return prod(sign(a), axes, keep); },
        [=](X a, X, X) { return cumsum(a, axis, flag); },
        [=](X a, X, X) { return cast(argmax(a, axis, keep), a.dtype()); },
        [=](X a, X, X) { return cast(all(a < 3, axes, keep) + sum(a > 0, axes, keep), a.dtype()); },
        [=](X a, X b, X) { return matmul(a, b, flag, keep); },
        [=](X a, X b, X) { return sum(a * b, axes, keep); },
        [=](X a, X, X) { return sum(strong_multiply(a, max(a, flag ? -1 : 0, true)), axes, keep); },
        [=](X a, X, X) { return matmul(a, slice(a, {-1}, {0}, {3}), true); },
    });
  }
  return one_of<Step>({
      [=](X a, X, X) { return sum(a, axes, keep) / (1 + size(a, axes)); },
      [=](X a, X b, X) {
        return sum(broadcast_like(a, b), axes, keep) / (1 + size(broadcast_like(a, b), axes));
      },
      [=](X a, X, X) { return a - mean(a, axes, true); },
      [=](X a, X, X) { return softmax(a, axes); },
      [=](X a, X, X) { return atan(logsumexp(a, axes, keep)); },
      [=](X a, X, X) { return prod(1 + tanh(a) / size(a, axes), axes, keep); },
      [=](X a, X, X) { return cumsum(a, axis, flag) / size(a, axis); },
      [=](X a, X b, X) { return matmul(a, b, flag, keep) / (1 + size(a, flag && a.rank() > 1 ? -2 : -1)); },
  });
}

RandomGraph::Step RandomGraph::layout_step(const Shape& shape) {
  const int axis = static_cast<int>(below(shape.rank()));
  const std::int64_t dim = shape[axis], stride = one_of<std::int64_t>({1, 1, 2, -1, -3});
  const std::int64_t start = below(5) - 2, end = one_of<std::int64_t>({-1, 1 << 30, -(1 << 30), 3});
  Shape perm = Axes().resolve(shape.rank());
  std::shuffle(perm.begin(), perm.end(), random_);
  std::vector<std::int64_t> picks(dim == 0 ? 0 : one_of<std::int64_t>({1, 3, dim, 600}));
  for (std::int64_t& pick : picks) pick = below(2 * dim) - dim;
  return one_of<Step>({
      [=](X a, X, X) { return transpose(a, perm); },
      [=](X a, X, X) { return slice(a, {axis}, {start}, {end}, {stride}); },
      [=](X a, X, X) { return diagonal(a, start, -2, -1); },
      [=](X a, X, X) { return unsqueeze(a, axis + 1); },
      [=](X a, X, X) { return reshape(a, {dynamic}); },
      [=](X a, X, X) {
        return reshape(a, {2, dynamic});
      },
      [=](X a, X b, X) {
        return concat({a, b}, axis);
      },
      [=](X a, X b, X) {
        return stack({a, b, a}, -1);
      },
      [=](X a, X, X) { return gather(a, picks, axis); },
      [=](X a, X, X) {
        return dim == 0 ? a : take_along_axis(a, argmax(full_like(a, 0), axis, true) - 1, axis);
      },
  });
}

std::uint64_t graphs(std::uint64_t usual) {
  const char* factor = std::getenv("VARIATE_GRAPHS");
  return factor == nullptr ? usual : usual * std::strtoull(factor, nullptr, 10);
}

std::string difference(const Tensor& got, const Tensor& want, double tolerance) {
  if (got.shape() != want.shape() || got.dtype() != want.dtype()) return "the types differ";
  const std::vector<double> a = got.to_vector<double>(), b = want.to_vector<double>();
  double scale = 1;
  for (const double x : b) scale = std::isfinite(x) ? std::max(scale, std::abs(x)) : scale;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i])) || std::abs(a[i] - b[i]) <= tolerance * scale)
      continue;
    return fmt::format("element {} of {} is {}, not {}", i, to_string(got.shape()), a[i], b[i]);
  }
  return {};
}

}  // namespace variate::test
