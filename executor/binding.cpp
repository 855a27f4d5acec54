#include "variate/executor/binding.h"

#include <unordered_set>

#include "variate/core/fail.h"
#include "variate/core/graph.h"

namespace variate {
namespace {

bool has_dtype(const Feed& feed, const Expr& input) {
  return feed.is_literal || feed.value.dtype() == input.dtype();
}

bool has_shape(const Feed& feed, const Expr& input) {
  const Shape &fed = feed.value.shape(), &declared = input.shape();
  return std::equal(fed.begin(), fed.end(), declared.begin(), declared.end(), may_equal);
}

void check_feed(const Feed& feed, const Expr& input) {
  if (!has_dtype(feed, input))
    fail("feed '{}' is {}, expected {}", feed.name, feed.value.dtype(), input.dtype());
  if (!has_shape(feed, input))
    fail("feed '{}' has shape {}, expected {}", feed.name, feed.value.shape(), input.shape());
}

void check_coverage(const Program& program, const Subgraph& graph) {
  std::unordered_set<const Node*> fed;
  for (const Expr& input : graph.params) {
    if (!fed.insert(input.node()).second) fail("feed '{}' is given twice", input->attrs.text("name"));
  }
  for (const Expr& node : topological_order(graph.results)) {
    if (node->op.kind != Kind::input || fed.contains(node.node())) continue;
    const std::string& name = node->attrs.text("name");
    const auto is_node = [&](const Program::Named& input) { return input.value.node() == node.node(); };
    if (std::ranges::none_of(program.inputs(), is_node)) fail("input '{}' belongs to another Program", name);
    fail("feed '{}' is missing, expected {}{}", name, node.dtype(), node.shape());
  }
}

/// The feeds that set a dynamic dimension, which a shape error found in planning comes from.
std::string sized_feeds(const Feeds& feeds, const Exprs& inputs) {
  std::string text;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (inputs[i].shape().is_static()) continue;
    text += fmt::format("{}'{}' has shape {}", text.empty() ? " (feed " : ", ", feeds[i].name,
                        feeds[i].value.shape());
  }
  return text.empty() ? text : text + ")";
}

bool overlap(const Tensor& a, const Tensor& b) {
  const std::less<> before;
  return a.size() > 0 && b.size() > 0 && before(a.bytes(), b.bytes() + b.byte_size()) &&
         before(b.bytes(), a.bytes() + a.byte_size());
}

void check_outputs(const std::vector<Tensor>& outputs, const std::vector<Type>& types, const Feeds& feeds) {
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

Binding::Binding(const Program& program, const Feeds& feeds, const Exprs& fetches, const cpu::Target& target)
    : program_(program), graph_{{}, fetches}, literals_(feeds.size()) {
  for (const Feed& feed : feeds) {
    graph_.params.push_back(program.input(feed.name));
    check_feed(feed, graph_.params.back());
    names_.push_back(feed.name);
    shapes_.push_back(feed.value.shape());
  }
  check_coverage(program, graph_);
  try {
    machine_ = std::make_unique<cpu::Machine>(graph_, shapes_, target);
  } catch (const Error& error) {
    throw Error(error.what() + sized_feeds(feeds, graph_.params));
  }
}

bool Binding::serves(const Program& program, const Feeds& feeds, const Exprs& fetches) const {
  const auto same = [](const Expr& a, const Expr& b) { return a.node() == b.node(); };
  if (!(program == program_) || feeds.size() != names_.size() ||
      !std::ranges::equal(fetches, graph_.results, same))
    return false;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    const Expr& input = graph_.params[i];
    if (feeds[i].name != names_[i] || !has_dtype(feeds[i], input) || !has_shape(feeds[i], input))
      return false;
  }
  return true;
}

bool Binding::fits(const Feeds& feeds) {
  const auto same = [](const Feed& feed, const Shape& shape) { return feed.value.shape() == shape; };
  if (std::equal(feeds.begin(), feeds.end(), shapes_.begin(), same)) return true;
  std::vector<Shape> shapes;
  shapes.reserve(feeds.size());
  for (const Feed& feed : feeds) shapes.push_back(feed.value.shape());
  new_sizes_ = machine_->fit(shapes);
  if (new_sizes_) shapes_ = std::move(shapes);
  return new_sizes_.has_value();
}

void Binding::bind(const Feeds& feeds, std::vector<Tensor>& outputs) {
  if (new_sizes_) machine_->resize(*std::exchange(new_sizes_, std::nullopt));
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (feeds[i].is_literal) {
      literals_[i] = at_place("feed '" + feeds[i].name + "'",
                              [&] { return feeds[i].value.to(graph_.params[i].dtype()); });
    }
    machine_->set_input(i, tensor_of(feeds, i).bytes());
  }
  if (outputs.empty()) {
    outputs.reserve(graph_.results.size());
    for (const Type& type : machine_->output_types()) outputs.emplace_back(type.dtype, type.shape);
  } else {
    check_outputs(outputs, machine_->output_types(), feeds);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) machine_->set_output(i, outputs[i].writable_bytes());
}

}  // namespace variate
