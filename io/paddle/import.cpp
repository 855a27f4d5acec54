#include "variate/io/paddle/import.h"

#include <fmt/ranges.h>

#include <set>
#include <unordered_map>

#include "variate/core/fail.h"
#include "variate/core/primitives.h"
#include "variate/io/files.h"
#include "variate/io/paddle/rules.h"
#include "variate/io/paddle/weights.h"
#include "variate/ops/control.h"
#include "variate/ops/shapes.h"

namespace variate::paddle {
namespace {

using Weights = std::map<std::string, Tensor>;

constexpr auto no_such_type = "its type is not a tensor of float32, float64, int32, int64 or bool";

/// The type of an op that gives one tensor, if Variate has it.
std::optional<Type> sole_type(const Operation& op) {
  return op.results.size() == 1 && !op.results[0].is_list ? op.results[0].types[0] : std::nullopt;
}

/// Paddle has inferred every type too, so a rule that misreads an op seldom gets past this.
void expect_declared(const Expr& value, const std::optional<Type>& declared) {
  if (!declared) throw Error(no_such_type);
  if (value.dtype() != declared->dtype || value.type().weak ||
      !std::equal(value.shape().begin(), value.shape().end(), declared->shape.begin(), declared->shape.end(),
                  may_equal)) {
    fail("it would give {} {} where Paddle gives {} {}", value.dtype(), value.shape(), declared->dtype,
         declared->shape);
  }
}

class Importer {
 public:
  explicit Importer(Weights weights) : weights_(std::move(weights)) {}

  Program import(const std::vector<Operation>& ops) {
    const ProgramGuard guard(program_);
    add_each(ops);
    std::vector<std::string> lines;
    for (const auto& [refusal, count] : refusals_)
      lines.push_back(count == 1 ? refusal : fmt::format("{} {} times", refusal, count));
    if (!lines.empty()) fail("cannot import {}", fmt::join(lines, "; "));
    if (program_.outputs().empty()) fail("the program fetches nothing; save it with save_inference_model");
    return program_;
  }

 private:
  /// What an id of the file stands for. The operand and the result of an op that works in place share one.
  struct Variable {
    /// Empty for a result that is not imported.
    Exprs tensors;
    /// Whether writing to it would also change a feed, a parameter or another variable.
    bool is_shared = false;
    /// Whether its op is refused, so that its users need not be.
    bool is_refused = false;
    /// How many branches it lies in.
    int depth = 0;
  };

  void add_each(std::span<const Operation> ops) {
    for (const Operation& op : ops) {
      try {
        add(op);
      } catch (const Error& error) {
        ++refusals_[fmt::format("{} ({})", excerpt(op.name), error.what())];
        stand_in_for(op);
      }
    }
  }

  void add(const Operation& op) {
    const bool is_outermost = depth_ == 0;
    if (is_outermost && (op.is_stored || op.name == "data")) return add_source(op);
    const Rule* rule = rules().find(op.name);
    const bool in_place = rule == nullptr && op.name.ends_with('_');
    if (in_place) rule = rules().find(op.name.substr(0, op.name.size() - 1));
    if (rule == nullptr && op.name != "if" && !(is_outermost && op.name == "fetch")) fail("not supported");
    if (!op.unreadable_attr.empty()) fail("the attr {} is not supported", excerpt(op.unreadable_attr));

    const std::optional<Call> call = call_of(op);
    if (!call) return stand_in_for(op);
    if (op.name == "fetch") return add_fetch(*call);
    if (op.results.empty()) fail("it has no result");
    const Exprs tensors = rule != nullptr ? (*rule)(*call) : branch(*call);
    ranges_.follow(tensors);
    bind(op.results, tensors);
    if (in_place) write_back(op);
    if (op.name == "share_data_")
      variable(op.operands[0])->is_shared = variable(op.results[0].id)->is_shared = true;
  }

  /// Nothing if an operand was lost with an op that is refused.
  std::optional<Call> call_of(const Operation& op) {
    Call call{op, op.attrs, {}, ranges_};
    for (const std::int64_t id : op.operands) {
      if (id != 0 && variable(id)->tensors.empty()) {
        if (variable(id)->is_refused) return {};
        fail("it uses a result that is not imported, such as a layer's mask or statistics");
      }
      call.operands.push_back(id == 0 ? Exprs() : variable(id)->tensors);
    }
    return call;
  }

  Exprs branch(const Call& call) {
    const auto results_of = [&](std::size_t index) {
      const std::vector<Operation>& block = call.op.blocks[index];
      if (block.empty() || block.back().name != "cf.yield") fail("a branch gives nothing");
      ++depth_;
      add_each({block.data(), block.size() - 1});
      --depth_;
      const std::optional<Call> yield = call_of(block.back());
      if (!yield) fail("a branch ends in an op that is refused");
      return yield->tensors();
    };
    Signature("if", "cond").check_names(call.attrs);
    if (call.op.blocks.size() != 2) fail("it has {} branches", call.op.blocks.size());
    const auto if_true = [&] { return results_of(0); };
    return cond(reshape(call[0], {}), if_true, [&] { return results_of(1); });
  }

  void add_source(const Operation& op) {
    const std::optional<Type> type = sole_type(op);
    if (!type) throw Error(no_such_type);
    const std::string& name = op.attrs.text("name");
    const Expr value =
        op.is_stored ? add_parameter(name, op.trainable) : program_.add_input(name, type->shape, type->dtype);
    variables_[op.results[0].id] = std::make_shared<Variable>(Variable{{value}, true});
  }

  Expr add_parameter(const std::string& name, bool trainable) {
    const auto [entry, is_new] = parameters_.try_emplace(name);
    if (is_new) entry->second = program_.add_parameter({name, {}, weights_.at(name), "real", trainable});
    return entry->second;
  }

  /// Paddle names the fetch of an input or a parameter after it, however often it is fetched.
  void add_fetch(const Call& call) {
    const std::string& name = call.attrs.text("name");
    if (ranges_.spans(call[0])) fail("its size depends on the values of a feed");
    const bool is_taken = !fetched_.insert(name).second;
    program_.add_output(is_taken ? fmt::format("fetch_name_{}", call.attrs.integer("col")) : name, call[0]);
  }

  void bind(const std::vector<Result>& results, const Exprs& tensors) {
    auto next = tensors.begin();
    for (const Result& result : results) {
      Variable& bound = *(variables_[result.id] = std::make_shared<Variable>());
      bound.depth = depth_;
      if (next == tensors.end()) continue;
      for (const std::optional<Type>& type : result.types) {
        if (next == tensors.end()) fail("it would give fewer tensors than in Paddle");
        expect_declared(*next, type);
        bound.tensors.push_back(*next++);
      }
    }
    if (next != tensors.end()) fail("it would give more tensors than in Paddle");
  }

  void write_back(const Operation& op) {
    const std::shared_ptr<Variable> target = variable(op.operands.empty() ? 0 : op.operands[0]);
    if (target->is_shared) fail("it writes to a feed, a parameter or memory that two tensors share");
    if (target->depth != depth_) fail("it writes to a tensor outside its branch");
    target->tensors = variable(op.results[0].id)->tensors;
    variables_[op.results[0].id] = target;
  }

  /// Lets the ops after a refused one be checked too.
  void stand_in_for(const Operation& op) {
    for (const Result& result : op.results) {
      Variable stand_in{{}, false, true, depth_};
      for (const std::optional<Type>& type : result.types) {
        if (type) stand_in.tensors.push_back(placeholder(*type));
      }
      variables_[result.id] = std::make_shared<Variable>(std::move(stand_in));
    }
  }

  const std::shared_ptr<Variable>& variable(std::int64_t id) const {
    const auto found = variables_.find(id);
    if (found == variables_.end()) fail("it uses value {}, which no op before it gives", id);
    return found->second;
  }

  Weights weights_;
  Program program_;
  Ranges ranges_;
  int depth_ = 0;
  std::unordered_map<std::int64_t, std::shared_ptr<Variable>> variables_;
  std::map<std::string, Expr> parameters_;
  std::set<std::string> fetched_;
  /// How often each reason was met.
  std::map<std::string, int> refusals_;
};

Weights weights_for(const std::vector<Operation>& ops, const std::string& path) {
  std::map<std::string, Type> declared;
  for (const Operation& op : ops) {
    if (!op.is_stored) continue;
    const std::optional<Type> type = sole_type(op);
    if (!type) fail("parameter {}: {}", excerpt(op.attrs.text("name")), no_such_type);
    declared[op.attrs.text("name")] = *type;
  }
  return declared.empty() ? Weights() : read_weights(io::FileBytes(path).view(), declared);
}

}  // namespace
}  // namespace variate::paddle

namespace variate {

PaddleFiles::PaddleFiles(const std::string& path) {
  if (path.ends_with(".pdmodel"))
    fail("{}: this is the format of Paddle 2; save the model with Paddle 3", path);
  const bool has_extension = path.ends_with(".json") || path.ends_with(".pdiparams");
  const std::string prefix = has_extension ? path.substr(0, path.rfind('.')) : path;
  program = prefix + ".json";
  weights = prefix + ".pdiparams";
}

Program import_paddle(const std::string& path) {
  const PaddleFiles files(path);
  const std::vector<paddle::Operation> ops = at_place(
      files.program, [&] { return paddle::read_pir(io::parse_json(io::FileBytes(files.program).view())); });
  paddle::Importer importer(at_place(files.weights, [&] { return paddle::weights_for(ops, files.weights); }));
  return at_place(files.program, [&] { return importer.import(ops); });
}

}  // namespace variate
