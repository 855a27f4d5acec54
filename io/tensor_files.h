#pragma once
// Tensors on disk. A file's extension says what it is, and an error starts with its name.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "variate/core/program.h"
#include "variate/executor/communicator.h"
#include "variate/executor/feed.h"

namespace variate {

/// A .npy or .json file in its own dtype, or a .csv or .tsv file as a float64 matrix.
Tensor load_tensor(const std::string& path, const Share& share = {});

/// Writes a .npy, .json or .csv file. The file is replaced in one step, or else left as it was.
void save_tensor(const std::string& path, const Tensor& tensor);

/// The same for a .csv, .json or .npz file with a column or a key for each tensor.
void save_tensors(const std::string& path, const Feeds& tensors);

struct Column {
  std::string name;
  DType dtype = DType::float64;
  /// What an empty cell, or a mark such as NA, stands for. With none, such a cell is an error.
  std::optional<double> missing{};
  Share share{};
};

/// These columns of a CSV file, in this order, ready to feed. Its other columns may hold anything.
Feeds load_columns(const std::string& path, const std::vector<Column>& columns);

/// The value of one input, in its dtype, from any of these files. Of one with keys or columns it takes that
/// with the input's name; of a table with no such column, all of it.
Feed load_feed(const std::string& path, const Program::Input& input, const Share& share = {});

/// By the name of an input, of which just that share of the rows is wanted.
using Shares = std::map<std::string, Share>;

/// The values of those `inputs` that a table has a column for, or a .json or .npz file a key. `keys` gets all
/// the keys, or the headings of a table that lacks a column.
Feeds load_feeds(const std::string& path, const std::vector<Program::Input>& inputs,
                 const Shares& shares = {}, std::vector<std::string>* keys = nullptr);

}  // namespace variate
