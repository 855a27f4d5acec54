#include "destinations.h"

#include <unistd.h>

#include <filesystem>

#include "variate/core/fail.h"
#include "variate/io/checkpoint.h"
#include "variate/io/files.h"

namespace variate::cli {
namespace {

namespace fs = std::filesystem;

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return fs::equivalent(a, b, error) || a.lexically_normal() == b.lexically_normal();
}

void check_destination(const std::string& path, const Options& options, std::vector<std::string> in_use) {
  const fs::path folder = fs::absolute(path).parent_path();
  std::error_code error;
  if (access((folder / "").c_str(), W_OK) != 0)
    fail("{}: cannot write the file: {}", path, std::generic_category().message(errno));
  if (fs::is_directory(path, error)) fail("{}: cannot write the file: it is a folder", path);
  in_use.push_back(options.program);
  in_use.insert(in_use.end(), options.feed_files.begin(), options.feed_files.end());
  for (const std::string& feed : options.feeds) in_use.push_back(feed.substr(feed.find('=') + 1));
  for (const std::string& other : in_use) {
    if (same_file(path, other)) fail("{}: saving would replace a file that this command uses", path);
  }
}

void check_out_dir(const Program& program, const Options& options) {
  for (const Program::Named& output : program.outputs()) {
    if (output.name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos)
      fail("output {} cannot be the name of a file in {}", excerpt(output.name), options.out_dir);
  }
  std::error_code error;
  fs::create_directories(options.out_dir, error);
  if (error) fail("{}: cannot make the folder: {}", options.out_dir, error.message());
  for (const Program::Named& output : program.outputs())
    check_destination(output_path(output.name, options), options, {});
}

}  // namespace

void check_destinations(const Program& program, const Options& options) {
  if (!options.out_dir.empty()) check_out_dir(program, options);
  if (!options.save.empty()) check_destination(checkpoint_path(options.save), options, {});
  if (!options.out.empty()) {
    const std::string extension = io::extension_of(options.out);
    if (extension != ".csv" && extension != ".json" && extension != ".npz")
      fail("{}: expected a .csv, .json or .npz file; --out-dir writes .npy files", options.out);
    check_destination(options.out, options,
                      {checkpoint_path(options.save), checkpoint_path(options.load),
                       inference_model_path(options.save_model)});
  }
  if (options.save_model.empty()) return;
  if (program.outputs().empty())
    fail("{}: a model needs outputs; list some, or use --fetch", options.save_model);
  check_destination(inference_model_path(options.save_model), options,
                    {checkpoint_path(options.save), checkpoint_path(options.load)});
}

std::string output_path(const std::string& name, const Options& options) {
  return fs::path(options.out_dir) / (name + ".npy");
}

}  // namespace variate::cli
