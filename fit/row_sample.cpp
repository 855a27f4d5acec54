#include "variate/fit/row_sample.h"

#include "variate/ops/shapes.h"

namespace variate {
namespace {

/// A prime, so that a table that cycles through its groups still shows them all.
constexpr std::int64_t stride = 31, fewest_rows = 1000 * stride;

Tensor some_rows(const Tensor& table) {
  Shape shape = table.shape();
  const std::int64_t row_bytes = shape[0] == 0 ? 0 : table.byte_size() / shape[0];
  shape[0] /= stride;
  Tensor sample(table.dtype(), shape);
  for (std::int64_t row = 0; row < shape[0]; ++row)
    std::copy_n(table.bytes() + row * stride * row_bytes, row_bytes,
                sample.writable_bytes() + row * row_bytes);
  return sample;
}

}  // namespace

std::optional<Feeds> row_sample(const Program& program, Feeds feeds, Executor executor) {
  Feeds tables;
  Exprs lengths;
  for (const Feed& feed : feeds) {
    if (feed.on_device) return {};
    const Expr& input = program.input(feed.name);
    if (input.rank() == 0 || input.shape()[0] != dynamic || feed.value.shape().empty()) continue;
    tables.push_back(feed);
    lengths.push_back(size(input, 0));
  }
  if (tables.empty()) return {};
  std::vector<std::int64_t> rows;
  for (const Tensor& length : executor.run(program.clone(/*for_test=*/true), tables, lengths, Generator{}))
    rows.push_back(length.item<std::int64_t>());
  const std::int64_t most = std::ranges::max(rows);
  if (most < fewest_rows) return {};
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (rows[i] == most)
      std::ranges::find(feeds, tables[i].name, &Feed::name)->value = some_rows(tables[i].value);
  }
  return feeds;
}

}  // namespace variate
