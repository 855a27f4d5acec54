#include "variate/io/tensor_files.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "variate/core/fail.h"
#include "variate/io/csv.h"
#include "variate/io/csv_writer.h"
#include "variate/io/files.h"
#include "variate/io/json_tensor.h"
#include "variate/io/npy.h"
#include "variate/io/npz.h"

namespace variate {
namespace {

using io::extension_of;
using io::FileBytes;

/// A pipe, such as /dev/stdin, has no extension.
bool is_table(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension.empty();
}

/// Unlike a checkpoint, a result can be computed again, so it is not worth waiting for the disk.
void write_result(const std::string& path, std::initializer_list<std::string_view> pieces) {
  io::write_file(path, pieces, io::Sync::start);
}

template <class Items>
auto find_named(const Items& items, const std::string& name) {
  return std::find_if(items.begin(), items.end(), [&](const auto& item) { return item.name == name; });
}

Share share_of(const Shares& shares, const std::string& name) {
  const auto found = shares.find(name);
  return found == shares.end() ? Share{} : found->second;
}

/// A table cannot say how many dimensions it has, so those of size 1 come and go to give the input's rank.
Tensor with_rank_of(const Expr& input, const Tensor& table, const Share& share) {
  const Shape& shape = table.shape();
  const Shape squeezed = share.ranks == 1 ? shape.squeezed() : shape.head(1) + shape.from(1).squeezed();
  if (shape.rank() == input.rank() || squeezed.rank() > input.rank()) return table;
  return table.reshaped(squeezed + Shape::filled(input.rank() - squeezed.rank(), 1));
}

Feeds table_feeds(std::string_view text, const std::vector<Program::Input>& inputs, const Shares& shares,
                  Names* keys = nullptr) {
  std::vector<Column> wanted;
  wanted.reserve(inputs.size());
  for (const Program::Input& input : inputs)
    wanted.push_back({input.name, input.value.dtype(), input.missing, share_of(shares, input.name)});
  Feeds feeds = io::parse_csv_columns(text, wanted, keys);
  for (Feed& feed : feeds)
    feed.value = with_rank_of(find_named(inputs, feed.name)->value, feed.value, share_of(shares, feed.name));
  return feeds;
}

Feeds json_feeds(std::string_view text, const std::vector<Program::Input>& inputs, Names& keys) {
  const io::Json json = io::parse_json(text);
  keys = names_of(json.object());
  Feeds feeds;
  for (const Program::Input& input : inputs) {
    const io::Json* value = json.find(input.name);
    if (value == nullptr) continue;
    at_place(fmt::format("key '{}'", input.name), [&] {
      feeds.emplace_back(input.name, io::tensor_from_json(*value, input.missing).to(input.value.dtype()));
    });
  }
  return feeds;
}

Feeds npz_feeds(std::string_view bytes, const std::vector<Program::Input>& inputs, Names& keys) {
  const io::NpzReader archive(bytes);
  keys = archive.array_names();
  Feeds feeds;
  for (const Program::Input& input : inputs) {
    if (!archive.has_array(input.name)) continue;
    const Tensor value = archive.array(input.name);
    at_place(fmt::format("key '{}'", input.name),
             [&] { feeds.emplace_back(input.name, value.to(input.value.dtype())); });
  }
  return feeds;
}

}  // namespace

Tensor load_tensor(const std::string& path, const Share& share) {
  return at_place(path, [&] {
    if (is_table(path)) return io::parse_csv_matrix(FileBytes(path).view(), {.name = "", .share = share});
    if (extension_of(path) == ".npy") return io::parse_npy(FileBytes(path).view(), share);
    if (extension_of(path) == ".json")
      return share.of(io::tensor_from_json(io::parse_json(FileBytes(path).view())));
    fail("expected a .npy, .json, .csv or .tsv file");
  });
}

void save_tensor(const std::string& path, const Tensor& tensor) {
  at_place(path, [&] {
    if (extension_of(path) == ".json") return write_result(path, {io::tensor_to_json(tensor), "\n"});
    if (extension_of(path) == ".csv") return write_result(path, {io::csv_table({{"", tensor}})});
    if (extension_of(path) != ".npy") fail("expected a .npy, .json or .csv file");
    const std::string_view bytes(reinterpret_cast<const char*>(tensor.bytes()), tensor.byte_size());
    write_result(path, {io::npy_header(tensor), bytes});
  });
}

void save_tensors(const std::string& path, const Feeds& tensors) {
  at_place(path, [&] {
    if (extension_of(path) == ".csv") return write_result(path, {io::csv_table(tensors)});
    if (extension_of(path) == ".json") return write_result(path, {io::tensors_to_json(tensors)});
    if (extension_of(path) != ".npz") fail("expected a .csv, .json or .npz file");
    io::NpzContents contents;
    for (const Feed& tensor : tensors) contents.arrays.emplace_back(tensor.name, tensor.value);
    io::write_npz(path, contents, io::Sync::start);
  });
}

Feeds load_columns(const std::string& path, const std::vector<Column>& columns) {
  return at_place(path, [&] {
    Names headings;
    Feeds found = io::parse_csv_columns(FileBytes(path).view(), columns, &headings);
    for (const Column& column : columns) {
      if (find_named(found, column.name) == found.end())
        fail("no column is named '{}'{}", column.name, io::nearest_remark(column.name, headings));
    }
    return found;
  });
}

Feed load_feed(const std::string& path, const Program::Input& input, const Share& share) {
  const DType dtype = input.value.dtype();
  if (extension_of(path) == ".json") {
    return at_place(path, [&]() -> Feed {
      const io::Json json = io::parse_json(FileBytes(path).view());
      const io::Json& value = json.as<io::Json::Object>() != nullptr ? json.at(input.name) : json;
      return {input.name, share.of(io::tensor_from_json(value, input.missing)).to(dtype)};
    });
  }
  if (extension_of(path) == ".npz") return load_feeds(path, {input}, {{input.name, share}})[0];
  if (!is_table(path)) {
    const Tensor value = load_tensor(path, share);
    return {input.name, at_place(path, [&] { return value.to(dtype); })};
  }
  return at_place(path, [&]() -> Feed {
    const FileBytes file(path);
    const Feeds named = table_feeds(file.view(), {input}, {{input.name, share}});
    if (!named.empty()) return named[0];
    return {input.name,
            with_rank_of(input.value, io::parse_csv_matrix(file.view(), {"", dtype, input.missing, share}),
                         share)};
  });
}

Feeds load_feeds(const std::string& path, const std::vector<Program::Input>& inputs, const Shares& shares,
                 Names* keys) {
  Names unasked;
  if (keys == nullptr) keys = &unasked;
  return at_place(path, [&] {
    const bool is_archive = extension_of(path) == ".npz";
    if (!is_table(path) && !is_archive && extension_of(path) != ".json")
      fail("expected a .csv, .tsv, .json or .npz file");
    const FileBytes file(path);
    Feeds feeds = is_table(path) ? table_feeds(file.view(), inputs, shares, keys)
                  : is_archive   ? npz_feeds(file.view(), inputs, *keys)
                                 : json_feeds(file.view(), inputs, *keys);
    for (Feed& feed : feeds) {
      if (!is_table(path)) feed.value = share_of(shares, feed.name).of(feed.value);
    }
    if (feeds.empty() && !inputs.empty()) {
      fail("no {} is named after an input that needs a feed: {}{}", is_table(path) ? "column" : "key",
           fmt::join(names_of(inputs), ", "), io::nearest_remark(inputs[0].name, *keys));
    }
    return feeds;
  });
}

}  // namespace variate
