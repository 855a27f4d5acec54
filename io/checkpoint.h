#pragma once
// Saving what a Program has learnt. Each function works on the current Scope. A file is replaced in one step
// or else left as it was, and a load that fails changes nothing. As in NumPy, ".npz" is added to a path
// without it.

#include <optional>
#include <string>

#include "variate/executor/executor.h"

namespace variate {

/// Writes the program's parameters, the optimizer's state among them, and the Executor's place in its
/// sequence of runs. After `load_checkpoint`, training goes on with the same bits as if it had not stopped.
void save_checkpoint(const std::string& path, const Program& program, const Executor& executor);
/// The file must hold every parameter of the program, and may hold others. It may come from `numpy.savez`.
void load_checkpoint(const std::string& path, const Program& program, Executor& executor);

/// The same two with no Executor. The load returns the generator that was saved, if any.
void save_parameters(const std::string& path, const Program& program,
                     std::optional<Generator> generator = {});
std::optional<Generator> load_parameters(const std::string& path, const Program& program);

/// Writes a program file that computes `outputs`, by default the program's own, and makes no updates. It has
/// the inputs and parameters that they need, and each parameter's initial value is its present one. `inputs`
/// gives inputs to keep whether needed or not, and their order; then no other may be needed. A path that ends
/// in ".json" gets text.
void save_inference_model(const std::string& path, const Program& program,
                          const std::vector<Program::Named>& outputs = {}, const Exprs& inputs = {});
/// A Program with the saved parameters as constants, which uses no Scope and needs no startup.
Program load_inference_model(const std::string& path);

/// The files that the functions above use for `path`.
std::string checkpoint_path(const std::string& path);
std::string inference_model_path(const std::string& path);

}  // namespace variate
