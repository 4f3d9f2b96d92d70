// Learning how often labels are flipped.
#pragma once

#include "core/data/classes.h"
#include "core/labels/flip_model.h"
#include "core/runtime.h"

namespace svrtrim {

struct FlipData {
  Evidence evidence;  // Centred. No row's scores may have seen its own label.
  Labels labels;
  Matrix guess;    // Any rough scores.
  Vector overlap;  // A generous guess at the weight that each class shares with others.
};

// Overlap and flips often explain the labels about equally well. So this returns the posterior
// modes of rival accounts, one of them with next to no flips, for chances to be averaged over.
std::vector<FlipModel> fit_flips(const FlipData& data, const Runtime& runtime);

}  // namespace svrtrim
