#pragma once
// Runs one op, by name, on each instruction set that this machine has.

#include <string>
#include <vector>

#include "variate/executor/executor.h"
#include "variate/ops/builtins.h"

namespace variate::test {

/// The values of each argument.
template <class T>
using Columns = std::vector<std::vector<T>>;

inline Expr call(const std::string& name, const Exprs& args, const Attrs& attrs = {}) {
  return (*op_registry().find(name))(args, attrs);
}

/// `count` draws with a fixed key. A parameter has one value, or one for each draw.
template <class T>
Expr draws(const std::string& name, const Columns<T>& params, int count) {
  Attrs attrs = DrawKeys(Generator{.seed = 7}).next();
  attrs.set("shape", Shape{count});
  attrs.set("dtype", dtype_of<T>);
  return call(name, Exprs(params.begin(), params.end()), attrs);
}

struct BackEnd {
  std::string name;

  /// The arguments are fed, so that the planner cannot fold them.
  template <class T>
  std::vector<T> apply(const std::string& op, const Columns<T>& columns) const {
    Program program;
    Exprs args;
    Feeds feeds;
    for (const std::vector<T>& column : columns) {
      feeds.emplace_back("x" + std::to_string(feeds.size()), Tensor(column));
      args.push_back(program.add_input(feeds.back().name, {-1}, dtype_of<T>));
    }
    return executor().run(program, feeds, {call(op, args)})[0].template to_vector<T>();
  }

  template <class T>
  std::vector<T> draw(const std::string& op, const Columns<T>& params, int count) const {
    return executor().run({}, {}, {draws(op, params, count)})[0].template to_vector<T>();
  }

 private:
  Executor executor() const { return Executor(CPUPlace{.threads = 1, .instruction_set = name}); }
};

inline std::vector<BackEnd> back_ends() {
  std::vector<BackEnd> all;
  for (const std::string& name : instruction_sets()) all.push_back({name});
  return all;
}

}  // namespace variate::test
