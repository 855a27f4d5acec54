// Program files, checkpoints and inference models.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/binding/topics.h"
#include "variate/io/checkpoint.h"
#include "variate/io/npz.h"
#include "variate/io/program_file.h"

namespace variate::python {

void bind_files(nb::module_& module) {
  module.def("load_program",
             nb::overload_cast<const std::string&, const std::vector<std::string>&>(load_program));
  module.def("save_program", &save_program);
  module.def("program_from_json", [](const std::string& text) { return program_from_json(text); });
  module.def("program_to_json", &program_to_json);
  module.def("save_arrays", [](const std::string& path, const nb::dict& arrays) {
    const BorrowedFeeds borrowed(arrays);
    io::NpzContents contents;
    for (const Feed& each : borrowed.feeds()) contents.arrays.emplace_back(each.name, each.value);
    at_place(path, [&] { io::write_npz(path, contents); });
  });
  module.def("load_parameters", &load_parameters);
  module.def("save_parameters", &save_parameters, "path"_a, "program"_a, "generator"_a.none());
  module.def("load_inference_model", &load_inference_model);
  module.def("save_inference_model",
             [](const std::string& path, const Program& program, const nb::dict& outputs, nb::handle inputs) {
               std::vector<Program::Named> named;
               for (const auto output : outputs)
                 named.push_back({nb::cast<std::string>(output.first), to_expr(output.second)});
               save_inference_model(path, program, named, to_exprs(inputs));
             });
}

}  // namespace variate::python
