#include "variate/fit/row_sample.h"

namespace variate {
namespace {

/// A prime, so that a table that cycles through its groups still shows them all.
constexpr std::int64_t stride = 31, fewest_rows = 1000 * stride;

Tensor some_rows(const Tensor& table) {
  Shape shape = table.shape();
  const std::int64_t row_bytes = table.byte_size() / shape[0];
  shape[0] /= stride;
  Tensor sample(table.dtype(), shape);
  for (std::int64_t row = 0; row < shape[0]; ++row)
    std::copy_n(table.bytes() + row * stride * row_bytes, row_bytes,
                sample.writable_bytes() + row * row_bytes);
  return sample;
}

}  // namespace

std::optional<Feeds> row_sample(const Program& program, Feeds feeds) {
  const auto rows_of = [&](const Feed& feed) -> std::int64_t {
    const Shape& declared = program.input(feed.name).shape();
    const bool has_rows = !declared.empty() && declared[0] == dynamic && !feed.value.shape().empty();
    return has_rows ? feed.value.shape()[0] : 0;
  };
  std::int64_t most = 0;
  for (const Feed& feed : feeds) most = std::max(most, rows_of(feed));
  const auto is_on_device = [](const Feed& feed) { return feed.on_device != nullptr; };
  if (most < fewest_rows || std::ranges::any_of(feeds, is_on_device)) return {};
  for (Feed& feed : feeds) {
    if (rows_of(feed) == most) feed.value = some_rows(feed.value);
  }
  return feeds;
}

}  // namespace variate
