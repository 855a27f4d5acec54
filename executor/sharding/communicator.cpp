#include "variate/executor/communicator.h"

#include "variate/core/error.h"

namespace variate {

RowRange Share::of(std::int64_t total) const {
  const std::int64_t each = total / ranks, extra = total % ranks;
  return {rank * each + std::min<std::int64_t>(rank, extra), each + (rank < extra ? 1 : 0)};
}

Tensor Share::of(const Tensor& whole) const {
  if (ranks == 1 || whole.shape().empty()) return whole;
  const RowRange own = of(whole.shape()[0]);
  Tensor part(whole.dtype(), Shape{own.count} + whole.shape().from(1));
  const std::int64_t row_bytes = whole.shape().from(1).size() * size_of(whole.dtype());
  std::copy_n(whole.bytes() + own.first * row_bytes, part.byte_size(), part.writable_bytes());
  return part;
}

void Communicator::together(const std::function<void()>& work) {
  enum Outcome : std::int64_t { done, failed, unavailable };
  std::vector<std::int64_t> outcomes(size());
  std::string message;
  try {
    work();
  } catch (const std::bad_alloc&) {
    outcomes[rank()] = failed;
    message = "out of memory";
  } catch (const std::exception& error) {
    outcomes[rank()] = dynamic_cast<const Unavailable*>(&error) != nullptr ? unavailable : failed;
    message = error.what();
  }
  all_reduce(outcomes);
  const auto first = std::ranges::find_if(outcomes, [](std::int64_t outcome) { return outcome != done; });
  if (first == outcomes.end()) return;
  message = broadcast(static_cast<int>(first - outcomes.begin()), message);
  if (*first == unavailable) throw Unavailable(message);
  throw Error(message);
}

std::string Communicator::broadcast(int root, std::string_view text) {
  std::int64_t length = rank() == root ? std::ssize(text) : 0;
  all_reduce({&length, 1});
  std::vector<std::int64_t> words(length / sizeof(std::int64_t) + 1);
  if (rank() == root) text.copy(reinterpret_cast<char*>(words.data()), length);
  all_reduce(words);
  return {reinterpret_cast<const char*>(words.data()), static_cast<std::size_t>(length)};
}

}  // namespace variate
