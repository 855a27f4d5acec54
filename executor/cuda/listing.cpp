#include "variate/executor/cuda/listing.h"

#include "variate/executor/cuda/device_code.h"

namespace variate::cuda {
namespace {

void add_listings(const Subgraph& graph, std::span<const Shape> input_shapes,
                  std::vector<Listing>& listings) {
  const Plan plan = make_device_plan(graph, input_shapes);
  listings.push_back({{}, generate(plan).source});
  for (const Step& step : plan.steps) listings.back().steps.push_back(describe(plan, step, {}));
  for (const Value& value : plan.values) {
    if (value.kind() != Kind::loop) continue;
    std::vector<Shape> shapes;
    for (const Expr& arg : value.node->args) shapes.push_back(arg.shape());
    for (const char* part : {"body", "backward"}) {
      if (value.node->attrs.has(part)) add_listings(value.node->attrs.subgraph(part), shapes, listings);
    }
  }
}

}  // namespace

std::vector<Listing> list_kernels(const PlanRequest& request) {
  std::vector<Listing> listings;
  add_listings(request.graph, request.input_shapes, listings);
  return listings;
}

}  // namespace variate::cuda
