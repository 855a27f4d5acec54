#include "variate/executor/binding.h"

#include "variate/core/fail.h"
#include "variate/core/flat_map.h"
#include "variate/core/graph.h"
#include "variate/ops/fed_sizes.h"

namespace variate {
namespace {

bool has_dtype(const Feed& feed, const Expr& input) {
  return feed.is_literal || feed.value.dtype() == input.dtype() || is_size_input(input);
}

/// Runs `work`, and names the feed in any error.
template <class Work>
auto about(const Feed& feed, Work work) {
  return at_lazy_place([&] { return "feed '" + feed.name + "'"; }, work);
}

/// Calls `use` with the shape that the planner gives an input.
template <class Use>
void with_planned_shape(const Feed& feed, const Expr& input, Use use) {
  if (!is_size_input(input)) return use(feed.value.shape());
  if (feed.on_device) fail("feed '{}': a size cannot be on a GPU", feed.name);
  use(about(feed, [&] { return size_input_shape(feed.value); }));
}

bool has_shape(const Feed& feed, const Expr& input) {
  return may_match(feed.value.shape(), input.shape()) || is_size_input(input);
}

void check_feed(const Feed& feed, const Expr& input) {
  if (!has_dtype(feed, input))
    fail("feed '{}' is {}, expected {}", feed.name, feed.value.dtype(), input.dtype());
  if (!has_shape(feed, input))
    fail("feed '{}' has shape {}, expected {}", feed.name, feed.value.shape(), input.shape());
}

/// The parameters that the graph reads and that are not fed. Throws if it lacks any other feed.
Exprs unfed_parameters(const Program& program, const Subgraph& graph) {
  Exprs parameters;
  FlatNodeSet fed;
  for (const Expr& input : graph.params) {
    if (!fed.insert(input.node()).second) fail("feed '{}' is given twice", input->attrs.text("name"));
  }
  for (const Expr& node : topological_order(graph.results)) {
    if (node->op.kind != Kind::input || fed.contains(node.node())) continue;
    if (program.parameter_of(node) != nullptr) {
      parameters.push_back(node);
      continue;
    }
    const std::string& name = node->attrs.text("name");
    const auto is_node = [&](const Program::Named& input) { return same_node(input.value, node); };
    if (std::ranges::none_of(program.inputs(), is_node)) fail("input '{}' belongs to another Program", name);
    if (is_size_input(node)) fail("feed '{}' is missing, expected a whole number", name);
    fail("feed '{}' is missing, expected {}{}", name, node.dtype(), node.shape());
  }
  return parameters;
}

/// The feeds that set a dynamic dimension, which a shape error found in planning comes from.
std::string sized_feeds(const Feeds& feeds, const Exprs& inputs) {
  std::string text;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (inputs[i].shape().is_static() || is_size_input(inputs[i])) continue;
    text += fmt::format("{}'{}' has shape {}", text.empty() ? " (feed " : ", ", feeds[i].name,
                        feeds[i].value.shape());
  }
  return text.empty() ? text : text + ")";
}

void check_place(const std::string& subject, const DeviceTensor& tensor, const Machine& machine) {
  if (machine.gpu() == tensor.place()) return;
  fail("{} is on GPU {}, but the Executor runs on {}", subject, tensor.place().device,
       machine.gpu() ? fmt::format("GPU {}", machine.gpu()->device) : "the CPU");
}

bool overlap(const Tensor& a, const Tensor& b) {
  const std::less<> before;
  return a.size() > 0 && b.size() > 0 && before(a.bytes(), b.bytes() + b.byte_size()) &&
         before(b.bytes(), a.bytes() + a.byte_size());
}

void check_outputs(const std::vector<Tensor>& outputs, Types types, const Feeds& feeds) {
  if (outputs.size() != types.size())
    fail("there are {} output buffers for {} fetches", outputs.size(), types.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& output = outputs[i];
    if (output.dtype() != types[i].dtype || output.shape() != types[i].shape) {
      fail("output buffer {} is {}{}, expected {}{}", i, output.dtype(), output.shape(), types[i].dtype,
           types[i].shape);
    }
    for (const Feed& feed : feeds) {
      if (overlap(output, feed.value)) fail("output buffer {} overlaps feed '{}'", i, feed.name);
    }
    for (std::size_t other = 0; other < i; ++other) {
      if (overlap(output, outputs[other])) fail("output buffers {} and {} overlap", other, i);
    }
  }
}

}  // namespace

PlanRequest::PlanRequest(const Program& program, const Feeds& feeds, const Exprs& fetches) {
  for (const Feed& feed : feeds) {
    graph.params.push_back(program.input(feed.name));
    check_feed(feed, graph.params.back());
    with_planned_shape(feed, graph.params.back(), [&](const Shape& shape) { input_shapes.push_back(shape); });
  }
  for (const Expr& fetch : fetches) graph.results.push_back(program.updated(fetch));
  for (const Program::Named& update : program.updates()) graph.results.push_back(update.value);
  for (const Expr& parameter : unfed_parameters(program, graph)) {
    graph.params.push_back(parameter);
    input_shapes.push_back(parameter.shape());
  }
}

std::uint64_t size_class(const Feeds& feeds) {
  std::uint64_t digest = 0;
  for (const Feed& feed : feeds) {
    for (const std::int64_t dim : feed.value.shape()) digest = digest * 31 + power_of_two_above(dim);
  }
  return digest;
}

ProgramBinding::ProgramBinding(const Program& program, const Feeds& feeds, const Exprs& fetches,
                               const BackEnd& back_end)
    : program_(program),
      revision_(program.revision()),
      size_class_(variate::size_class(feeds)),
      fetches_(fetches),
      literals_(feeds.size()) {
  PlanRequest request(program, feeds, fetches);
  const Exprs& inputs = request.graph.params;
  for (std::size_t i = 0; i < feeds.size(); ++i) inputs_.push_back({feeds[i].name, inputs[i]});
  shapes_ = std::move(request.input_shapes);
  try {
    machine_ = back_end(request.graph, shapes_);
    variables_ =
        Variables(program, {inputs.begin() + std::ssize(feeds), inputs.end()}, inputs.size(), *machine_);
  } catch (Error& error) {
    error.reword(error.what() + sized_feeds(feeds, inputs));
    throw;
  }
}

bool ProgramBinding::serves(const Program& program, const Feeds& feeds, const Exprs& fetches) const {
  const auto takes = [](const Feed& feed, const Program::Named& input) {
    return feed.name == input.name && has_dtype(feed, input.value) && has_shape(feed, input.value);
  };
  return program == program_ && program.revision() == revision_ && same_nodes(fetches, fetches_) &&
         std::ranges::equal(feeds, inputs_, takes) && variables_.serve_current_scope();
}

bool ProgramBinding::fits(const Feeds& feeds) {
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    with_planned_shape(feeds[i], inputs_[i].value, [&](const Shape& shape) {
      if (shape != shapes_[i]) shapes_[i] = shape, fit_ = Fit::untried;
    });
  }
  if (fit_ == Fit::untried) fit_ = machine_->fit(shapes_, sizes_) ? Fit::once_resized : Fit::refused;
  return fit_ != Fit::refused;
}

Types ProgramBinding::bind_inputs(const Feeds& feeds) {
  if (std::exchange(fit_, Fit::exact) == Fit::once_resized) machine_->resize(sizes_);
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (feeds[i].is_literal)
      literals_[i] = about(feeds[i], [&] { return feeds[i].value.to(inputs_[i].value.dtype()); });
    const DeviceTensor* on_device = feeds[i].on_device.get();
    if (on_device != nullptr) check_place("feed '" + feeds[i].name + "'", *on_device, *machine_);
    machine_->set_input(i, tensor_of(feeds, i).bytes(), on_device != nullptr ? Memory::device : Memory::host);
  }
  if (!variables_.attach(*machine_)) throw Error(variables_.describe_fault());
  return Types(machine_->output_types()).first(fetches_.size());
}

void ProgramBinding::bind(const Feeds& feeds, std::vector<Tensor>& outputs) {
  const Types types = bind_inputs(feeds);
  if (outputs.empty()) {
    outputs.reserve(types.size());
    for (const Type& type : types) outputs.emplace_back(type.dtype, type.shape);
  } else {
    check_outputs(outputs, types, feeds);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) machine_->set_output(i, outputs[i].writable_bytes());
}

void ProgramBinding::bind(const Feeds& feeds, std::vector<DeviceTensor>& outputs) {
  if (!machine_->gpu()) fail("the results cannot stay on a GPU, since the Executor runs on the CPU");
  const Types types = bind_inputs(feeds);
  if (outputs.empty()) {
    for (const Type& type : types) outputs.emplace_back(type.dtype, type.shape, *machine_->gpu());
  } else {
    std::vector<Tensor> aliases;
    for (const DeviceTensor& output : outputs) {
      check_place(fmt::format("output buffer {}", aliases.size()), output, *machine_);
      aliases.push_back(output.alias());
    }
    check_outputs(aliases, types, feeds);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    machine_->set_output(i, outputs[i].address(), Memory::device);
}

Status ProgramBinding::run(Generator generator) noexcept {
  try {
    return variables_.run(*machine_, {generator});
  } catch (const Error& error) {
    device_error_ = error.what();
    return Status::device_error;
  }
}

std::string ProgramBinding::describe(Status status) const {
  if (status == Status::device_error) return device_error_;
  return status == Status::bad_scope ? variables_.describe_fault() : machine_->describe_fault();
}

}  // namespace variate
