#include <cmath>

#include "tests/support/checks.h"
#include "tests/tools/command_line.h"

namespace variate::test {
namespace {

struct Fitting : CommandLine {
  static std::string command(const std::string& example, const std::string& table = "") {
    return "fit '" + project_file("examples/" + example + ".json") + "' --maximize total --feeds '" +
           (table.empty() ? project_file("examples/" + example + ".csv") : table) + "' ";
  }
  void fit(const std::string& example) {
    found = io::parse_json(variate(command(example) + "--json"));
    CHECK(found.at("converged").flag());
  }

  static double number(const io::Json& json) { return io::tensor_from_json(json).item<double>(); }
  double objective() const { return number(found.at("objective")); }
  double estimate(const char* name) const { return number(found.at("estimates").at(name)); }
  double error(const char* name) const { return number(found.at("standard_errors").at(name)); }
  double error_of_log(const char* name) const { return error(name) / estimate(name); }

  io::Json found;
};

/// Checks that `got` rounds to a published figure.
void check_printed(double got, const std::string& printed) {
  const double unit = std::pow(10, -static_cast<double>(printed.size() - printed.find('.') - 1));
  CHECK_MESSAGE(std::abs(got - std::stod(printed)) <= unit / 2, got, " is not ", printed);
}

// examples/README.md says where each of these fits is published.
TEST_CASE_FIXTURE(Fitting, "the motors' LogNormal regression has survreg's digits") {
  fit("motors");
  check_printed(objective(), "-145.9");
  check_printed(estimate("intercept"), "-10.471");
  check_printed(error("intercept"), "2.772");
  check_printed(estimate("slope"), "8.322");
  check_printed(error("slope"), "1.284");
  check_printed(std::log(estimate("scale")), "-0.504");
  check_printed(error_of_log("scale"), "0.183");

  // The median life at 130 degrees, and its standard error, test the covariance to more digits.
  const double z = 1000 / 403.2, median = std::exp(estimate("intercept") + estimate("slope") * z);
  const Numbers v = io::tensor_from_json(found.at("covariance")).to_vector<double>();
  check_printed(median, "26095.68");
  check_printed(std::sqrt(v[0] + 2 * z * v[1] + z * z * v[4]), "0.4353001");
}

TEST_CASE_FIXTURE(Fitting, "the cracks' Weibull has survreg's digits") {
  fit("cracks");
  check_printed(objective(), "-309.6");
  check_printed(std::log(estimate("scale")), "7.6880");
  check_printed(error_of_log("scale"), "0.0744");
  check_printed(-std::log(estimate("shape")), "-0.3953");
  check_printed(error_of_log("shape"), "0.0987");
}

TEST_CASE_FIXTURE(Fitting, "the interval-censored Weibull regression has the digits of R and of lifelines") {
  fit("nephropathy");
  check_printed(objective(), "-2027.196");
  check_printed(estimate("slope"), "0.04576");
  check_printed(std::exp(estimate("intercept")), "18.31971");
  check_printed(estimate("shape"), "2.82628");
  check_printed(estimate("slope") / error("slope"), "1.66");
  check_printed(estimate("intercept") / error("intercept"), "130.15");
  check_printed(std::log(estimate("shape")) / error_of_log("shape"), "36.91");
}

TEST_CASE_FIXTURE(Fitting, "a fit that does not converge prints what it has, says why and exits 1") {
  write("one_oven.csv", "celsius,hours,failed\n170,100,1\n170,300,1\n170,500,0\n");
  CHECK(shell("\"$variate\" >out 2>err " + command("motors", "one_oven.csv") + "--json --save best") == 1);
  check_holds(read("err"),
              "did not converge: the Hessian is singular: the objective does not determine "
              "intercept, slope\n");
  found = io::parse_json(read("out"));
  CHECK(!found.at("converged").flag());
  CHECK(std::isnan(error("slope")));
  CHECK(file_count() == 3);
}

TEST_CASE_FIXTURE(Fitting, "saved estimates serve a later run") {
  variate(command("motors") + "--save best");
  const std::string run = "run '" + project_file("examples/motors.json") + "' --load best --fetch loc";
  check_printed(number_at(variate(run + " --feed celsius=[130]"), "loc"), "10.169525");
}

TEST_CASE_FIXTURE(Fitting, "a fit refuses bad usage and bad data") {
  check_holds(variate("fit model.json", 2), "--maximize is required");
  check_holds(variate(command("motors") + "--maximize each", 2), "--maximize");
  check_holds(variate(command("motors") + "--level 95", 1), "the level is 95, expected above 0 and below 1");
  write("gap.csv", "after,by,parts\n0,10,1\n,20,2\n");
  check_holds(variate(command("cracks", "gap.csv"), 1),
              "gap.csv: line 3, column 1 (after): the cell is empty");
  write("swapped.csv", "after,by,parts\n0,10,1\n30,20,2\n20,,3\n");
  check_holds(variate(command("cracks", "swapped.csv"), 1),
              "the value is -inf, from the row at index 1: after = 30, by = 20, parts = 2\n");
}

}  // namespace
}  // namespace variate::test
