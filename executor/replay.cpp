#include "variate/executor/replay.h"

#include <cmath>
#include <mutex>

#include "variate/core/fail.h"
#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/core/primitives.h"
#include "variate/core/subgraph.h"
#include "variate/executor/executor.h"

namespace variate {
namespace {

/// Bytes that two graphs share only if they are the same function, with the same places in its errors.
class Key {
 public:
  const std::string& bytes() const { return bytes_; }

  void add_feed(const Expr& value) {
    add_all(true, value.dtype(), value.shape());
    number(value);
  }
  void add_node(const Expr& node, const Attrs& attrs) {
    add_all(false, &node->op, origin_of(*node.node()), node->args, std::distance(attrs.begin(), attrs.end()));
    for (const Attrs::Entry& attr : attrs) {
      add_all(attr.first, attr.second.index());
      std::visit([&](const auto& value) { add(value); }, attr.second);
    }
    number(node);
  }
  void add(const Exprs& known) {
    add(known.size());
    for (const Expr& value : known) add(positions_.at(value.node()));
  }

 private:
  void number(const Expr& value) { positions_.emplace(value.node(), positions_.size()); }
  void append(const void* data, std::size_t size) { bytes_.append(static_cast<const char*>(data), size); }

  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }
  template <class T>
  requires std::is_scalar_v<T>
  void add(T value) { append(&value, sizeof(T)); }  // NOLINT(bugprone-sizeof-expression)
  void add(std::string_view text) {
    add(text.size());
    bytes_ += text;
  }
  void add(const Shape& shape) {
    add(shape.rank());
    append(shape.begin(), shape.rank() * sizeof shape[0]);
  }
  void add(const Tensor& value) {
    add_all(value.dtype(), value.shape());
    append(value.bytes(), value.byte_size());
  }
  void add(const std::shared_ptr<const Subgraph>& graph) {
    Key inner;
    for (const Expr& node : topological_order(joined(graph->params, graph->results)))
      inner.add_node(node, node->attrs);
    inner.add_all(graph->params, graph->results);
    add(inner.bytes_);
  }

  std::string bytes_;
  FlatNodeMap<std::uint32_t> positions_;
};

/// The few literals that identities look for, as in pow(x, 2), stay in the plan.
bool stays_in_plan(const Expr& x) {
  const Tensor* value = constant_value(x);
  if (value == nullptr || !x.type().weak || x.rank() > 0) return false;
  const double halves = 2 * value->item<double>();
  return std::abs(halves) <= 8 && halves == std::floor(halves);
}

bool is_fixed_draw(const Expr& x) { return x->op.kind == Kind::draw && x->attrs.has("run"); }

struct CachedProgram {
  Program program;
  Exprs fetches;
};

class Replayer {
 public:
  explicit Replayer(StoredValue stored) : stored_(stored) {}

  std::vector<Tensor> run(const Exprs& roots) {
    const auto order_now = [&] { return topological_order(roots, [&](const Expr& x) { return is_fed(x); }); };
    Exprs order = order_now(), draws;
    std::copy_if(order.begin(), order.end(), std::back_inserter(draws),
                 [&](const Expr& x) { return is_fixed_draw(x) && !is_fed(x); });
    // Each draw has a seed of its own, which must stay out of the plan. A run can be given only one.
    for (std::size_t i = 0; i + 1 < draws.size(); ++i) drawn_[draws[i].node()] = run({draws[i]})[0];
    if (draws.size() > 1) order = order_now();
    Generator generator;
    if (!draws.empty()) {
      generator.seed = draws.back()->attrs.integer("seed");
      generator.run = draws.back()->attrs.integer("run");
    }

    Key key;
    Feeds feeds;
    for (const Expr& node : order) {
      if (is_fed(node)) {
        key.add_feed(node);
        feeds.emplace_back(std::to_string(feeds.size()), feed_for(node));
      } else if (is_set_by_a_run(node)) {
        fail("a tensor of a static program has a value only in a run; fetch it with Executor.run");
      } else if (is_fixed_draw(node)) {
        key.add_node(node, unseeded(node));
      } else {
        key.add_node(node, node->attrs);
      }
    }
    key.add(roots);

    // Never destroyed: a thread may still be running when the process ends.
    static auto& executor = *new Executor(CPUPlace{}, 0);
    const std::shared_ptr<const CachedProgram> cached = program_for(key, order, roots);
    return executor.run(cached->program, feeds, cached->fetches, generator);
  }

 private:
  bool is_fed(const Expr& x) const {
    return stored_(x) != nullptr ? !stays_in_plan(x) : drawn_.contains(x.node());
  }

  Tensor feed_for(const Expr& x) const {
    const Expr* constant = stored_(x);
    const Tensor& value = constant != nullptr ? *constant_value(*constant) : drawn_.at(x.node());
    return value.dtype() == x.dtype() ? value : value.to(x.dtype());
  }

  static Attrs unseeded(const Expr& draw) {
    Attrs attrs;
    for (const Attrs::Entry& attr : draw->attrs) {
      if (attr.first != "seed" && attr.first != "run") attrs.set(attr.first, attr.second);
    }
    return attrs;
  }

  std::shared_ptr<const CachedProgram> program_for(const Key& key, const Exprs& order, const Exprs& roots) {
    constexpr std::size_t max_count = 512;
    static auto& programs = *new std::unordered_map<std::string, std::shared_ptr<const CachedProgram>>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (const auto found = programs.find(key.bytes()); found != programs.end()) return found->second;

    Program program;
    NodeMap<Expr> inputs;
    for (const Expr& node : order) {
      if (!is_fed(node)) continue;
      const Expr input = program.add_input(std::to_string(inputs.size()), node.shape(), node.dtype());
      inputs[node.node()] = input;
    }
    const auto rule = [](const Expr& node, Exprs&& args) {
      return is_fixed_draw(node) ? node->op.apply(std::move(args), unseeded(node))
                                 : with_args(node, std::move(args));
    };
    const CachedProgram made{program, rewrite(roots, rule, inputs)};
    if (programs.size() == max_count) programs.clear();
    return programs[key.bytes()] = std::make_shared<const CachedProgram>(made);
  }

  StoredValue stored_;
  NodeMap<Tensor> drawn_;
};

}  // namespace

bool is_set_by_a_run(const Expr& x) {
  return x->op.kind == Kind::input || (x->op.kind == Kind::draw && !is_fixed_draw(x));
}

std::vector<Tensor> replay(const Exprs& roots, StoredValue stored) { return Replayer(stored).run(roots); }

}  // namespace variate
