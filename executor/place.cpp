#include "variate/executor/place.h"

namespace variate {
namespace {

Place& default_place() {
  static Place place = CPUPlace{};
  return place;
}

}  // namespace

Place::Place() : Place(default_place()) {}

void set_default_place(const Place& place) { default_place() = place; }

}  // namespace variate
