#pragma once
// Runs one op, by name, in each of the places under test.

#include <string>
#include <vector>

#include "tests/support/device.h"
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
  Place place;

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
    return Executor(place).run(program, feeds, {call(op, args)})[0].template to_vector<T>();
  }

  template <class T>
  std::vector<T> draw(const std::string& op, const Columns<T>& params, int count) const {
    return Executor(place).run({}, {}, {draws(op, params, count)})[0].template to_vector<T>();
  }
};

inline std::vector<BackEnd> back_ends() {
  std::vector<BackEnd> all;
  for (const Place& place : places()) {
    const auto* cpu = std::get_if<CPUPlace>(&place);
    all.push_back({cpu != nullptr ? cpu->instruction_set : "the GPU", place});
  }
  return all;
}

}  // namespace variate::test
