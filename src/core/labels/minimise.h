// Unconstrained minimisation of a smooth function.
#pragma once

#include <functional>

#include "core/runtime.h"

namespace svrtrim {

// Returns the value at a point, and sets the gradient there.
using Objective = std::function<double(const Vector&, Vector&)>;

struct Minimum {
  Vector point;
  double value;
};

// By limited-memory BFGS. `steps` holds a move in each variable that changes the value by about 1.
Minimum minimise(const Objective& objective, Vector start, const Vector& steps,
                 const Runtime& runtime);

}  // namespace svrtrim
