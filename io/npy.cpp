#include "variate/io/npy.h"

#include <fmt/ranges.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "variate/core/fail.h"
#include "variate/core/names.h"
#include "variate/io/json_tensor.h"

namespace variate::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Header {
  std::string descr;
  bool fortran_order;
  Shape shape;
};

/// The header is a Python dictionary, which differs from JSON only in its spelling.
std::string respelt_as_json(std::string_view header) {
  std::string json;
  for (const char c : header) {
    const char before = json.empty() ? ' ' : json.back();
    const bool is_python_2_long = c == 'L' && before >= '0' && before <= '9';
    if (is_python_2_long || (c == ' ' && before == ',')) continue;
    if ((c == ')' || c == '}') && before == ',') json.pop_back();
    constexpr std::string_view python = "'()TF", same_in_json = "\"[]tf";
    json += python.find(c) == std::string_view::npos ? c : same_in_json[python.find(c)];
  }
  return json;
}

Json header_as_json(std::string_view text) {
  try {
    return parse_json(respelt_as_json(text));
  } catch (const Error&) {
    fail("the header {} is malformed", excerpt(text));
  }
}

Header parse_header(std::string_view text) {
  constexpr std::size_t longest = 1 << 20;
  if (text.size() > longest) fail("the header has {} bytes, expected at most {}", text.size(), longest);
  const Json json = header_as_json(text);
  return at_place("the header", [&] {
    json.allow_keys({"descr", "fortran_order", "shape"});
    if (json.at("descr").as<Json::List>() != nullptr) fail("the array holds records, expected plain numbers");
    const Shape shape = shape_from_json(json.at("shape"));
    if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; }))
      fail("the shape {} is malformed", shape);
    return Header{json.at("descr").text(), json.at("fortran_order").flag(), shape};
  });
}

/// IEEE 754's 16-bit float.
struct Half {
  explicit operator float() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    using Limits = std::numeric_limits<float>;
    const float size = exponent == 31  ? (fraction == 0 ? Limits::infinity() : Limits::quiet_NaN())
                       : exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                                       : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
    return bits >> 15 == 0 ? size : -size;
  }
  std::uint16_t bits;
};

template <class Stored, class T>
T element_at(const char* data, std::int64_t position, bool swap) {
  std::array<char, sizeof(Stored)> bytes{};
  std::memcpy(bytes.data(), data + position * sizeof(Stored), sizeof(Stored));
  if (swap) std::reverse(bytes.begin(), bytes.end());
  const auto stored = std::bit_cast<Stored>(bytes);
  if constexpr (std::is_same_v<Stored, std::uint64_t>) {
    if (!std::in_range<T>(stored)) fail("{} does not fit int64", stored);
  }
  return static_cast<T>(+stored);
}

template <>
float element_at<Half, float>(const char* data, std::int64_t position, bool swap) {
  return static_cast<float>(
      Half{static_cast<std::uint16_t>(element_at<std::uint16_t, int>(data, position, swap))});
}

/// Copies `count` elements of a file in Fortran order, from row-major position `first` on.
template <class Stored, class T>
void copy_transposed(const char* data, const Shape& shape, bool swap, std::int64_t first, std::int64_t count,
                     T* out) {
  Shape index = unravel(first, shape), strides = shape;
  std::int64_t position = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    strides[axis] = shape.head(axis).size();
    position += index[axis] * strides[axis];
  }
  for (std::int64_t i = 0; i < count; ++i) {
    out[i] = element_at<Stored, T>(data, position, swap);
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      position += strides[axis];
      if (++index[axis] < shape[axis]) break;
      position -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
}

template <class Stored, class T>
Tensor decode(const Header& header, std::string_view data, const Share& share, bool may_view) {
  const std::size_t needed = header.shape.size() * sizeof(Stored);
  if (data.size() != needed) {
    fail("an array of shape {} takes {} bytes, but the file has {}", header.shape, needed, data.size());
  }
  const bool swap = header.descr[0] == (native_order == '<' ? '>' : '<');
  Shape shape = header.shape;
  std::int64_t skipped = 0;
  if (!shape.empty()) {
    const RowRange own = share.of(shape[0]);
    shape[0] = own.count;
    skipped = own.first * shape.from(1).size();
  }
  const bool is_as_stored = std::is_same_v<Stored, T> && !swap && !header.fortran_order;
  if (may_view && is_as_stored && reinterpret_cast<std::uintptr_t>(data.data()) % sizeof(T) == 0)
    return Tensor::view(reinterpret_cast<const T*>(data.data()) + skipped, shape);
  Tensor tensor(dtype_of<T>, shape);
  T* out = tensor.data<T>();
  constexpr std::size_t grain = 1 << 18;
  tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, tensor.size(), grain), [&](const auto& part) {
    const std::int64_t first = part.begin(), count = part.size();
    if (header.fortran_order) {
      copy_transposed<Stored>(data.data(), header.shape, swap, skipped + first, count, out + first);
    } else if (is_as_stored) {
      std::memcpy(out + first, data.data() + (skipped + first) * sizeof(T), count * sizeof(T));
    } else {
      for (std::int64_t i = first; i < first + count; ++i)
        out[i] = element_at<Stored, T>(data.data(), skipped + i, swap);
    }
  });
  return tensor;
}

struct Coding {
  std::string_view code;
  Tensor (*decode)(const Header&, std::string_view, const Share&, bool);
};

/// The first five are in the order of DType.
constexpr std::array<Coding, 12> codings{{
    {"f4", decode<float, float>},
    {"f8", decode<double, double>},
    {"i4", decode<std::int32_t, std::int32_t>},
    {"i8", decode<std::int64_t, std::int64_t>},
    {"b1", decode<std::uint8_t, bool>},
    {"f2", decode<Half, float>},
    {"i1", decode<std::int8_t, std::int32_t>},
    {"i2", decode<std::int16_t, std::int32_t>},
    {"u1", decode<std::uint8_t, std::int32_t>},
    {"u2", decode<std::uint16_t, std::int32_t>},
    {"u4", decode<std::uint32_t, std::int64_t>},
    {"u8", decode<std::uint64_t, std::int64_t>},
}};

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) fail("the file ends inside its header");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

Tensor read_npy(std::string_view bytes, const Share& share, bool may_view) {
  if (!bytes.starts_with(magic)) fail("not a .npy file: it starts with {}", excerpt(bytes.substr(0, 8)));
  const int version = static_cast<unsigned char>(take_bytes(bytes, magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) fail("the .npy version is {}, expected 1, 2 or 3", version);
  const std::string_view digits = take_bytes(bytes, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    length = length * 256 + static_cast<unsigned char>(*digit);
  }
  const Header header = parse_header(take_bytes(bytes, length));
  const std::string code = header.descr.substr(header.descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const Coding& coding : codings) {
    if (coding.code == code) return coding.decode(header, bytes, share, may_view);
  }
  fail("the array holds {}, expected real numbers, integers or booleans", excerpt(header.descr));
}

}  // namespace

Tensor parse_npy(std::string_view bytes, const Share& share) { return read_npy(bytes, share, false); }
Tensor view_npy(std::string_view bytes, const Share& share) { return read_npy(bytes, share, true); }

std::string npy_header(const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 tensor.dtype() == DType::boolean ? '|' : native_order,
                                 codings[static_cast<std::size_t>(tensor.dtype())].code,
                                 fmt::join(shape.begin(), shape.end(), ", "), shape.rank() == 1 ? "," : "");
  constexpr std::size_t preamble = magic.size() + 4, alignment = 64;
  text.append(alignment - 1 - (preamble + text.size()) % alignment, ' ') += '\n';
  const std::array<char, 4> version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                               static_cast<char>(text.size() / 256)};
  return std::string(magic).append(version_and_length.data(), version_and_length.size()) + text;
}

}  // namespace variate::io
