// The linear engine for columns with coded factors. It solves the problem of their dummies.
#pragma once

#include "core/model/engine.h"

namespace svrtrim {

std::unique_ptr<Engine> make_panel_engine(const Columns& x, const Vector& weights,
                                          const ModelSpec& spec, const Runtime& runtime);

}  // namespace svrtrim
