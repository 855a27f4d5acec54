#include "variate/io/paddle/weights.h"

#include <cstring>

#include "variate/core/fail.h"
#include "variate/core/names.h"

namespace variate::paddle {
namespace {

/// Each of these removes what it reads from the front of `bytes`.
std::string_view take(std::string_view& bytes, std::uint64_t count) {
  if (count > bytes.size()) fail("the file is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <class T>
T take_number(std::string_view& bytes) {
  T number{};
  std::memcpy(&number, take(bytes, sizeof number).data(), sizeof number);
  return number;
}

std::int64_t take_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = take_number<std::uint8_t>(bytes);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return static_cast<std::int64_t>(number);
}

/// A protobuf TensorDesc: field 1 is the dtype, and field 2 is repeated for each dimension.
Type described_type(std::string_view bytes) {
  constexpr std::int64_t dtype_key = 1 << 3, dim_key = 2 << 3;
  static const std::map<std::int64_t, DType> dtypes{
      {0, DType::boolean}, {2, DType::int32}, {3, DType::int64}, {5, DType::float32}, {6, DType::float64}};
  const auto dtype = take_varint(bytes) == dtype_key ? dtypes.find(take_varint(bytes)) : dtypes.end();
  if (dtype == dtypes.end()) fail("its dtype is none that Variate has");
  Shape shape;
  while (!bytes.empty()) {
    if (take_varint(bytes) != dim_key) fail("its shape is damaged");
    shape.push_back(take_varint(bytes));
  }
  return {dtype->second, shape};
}

Tensor take_tensor(std::string_view& bytes, const Type& declared) {
  // Two version numbers, and between them the number of levels of a ragged tensor.
  if (take(bytes, 16).find_first_not_of('\0') != std::string_view::npos)
    fail("this is not a dense tensor as Paddle saves it");
  const auto length = take_number<std::uint32_t>(bytes);
  const Type type = described_type(take(bytes, length));
  if (type != declared || !type.shape.is_static()) {
    fail("the file holds {} {} where the program declares {} {}; are the two from one save?", type.dtype,
         type.shape, declared.dtype, declared.shape);
  }
  const std::string_view data = take(bytes, type.shape.size() * size_of(type.dtype));
  if (type.dtype == DType::boolean && data.find_first_not_of("\0\1", 0, 2) != std::string_view::npos)
    fail("a boolean is neither 0 nor 1");
  Tensor tensor(type.dtype, type.shape);
  data.copy(reinterpret_cast<char*>(tensor.writable_bytes()), data.size());
  return tensor;
}

}  // namespace

std::map<std::string, Tensor> read_weights(std::string_view bytes,
                                           const std::map<std::string, Type>& declared) {
  std::map<std::string, Tensor> weights;
  for (const auto& entry : declared) {
    weights[entry.first] =
        at_place("parameter " + excerpt(entry.first), [&] { return take_tensor(bytes, entry.second); });
  }
  if (!bytes.empty()) {
    fail("{} bytes follow the program's {} parameters; are the two from one save?", bytes.size(),
         declared.size());
  }
  return weights;
}

}  // namespace variate::paddle
