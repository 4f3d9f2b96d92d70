// Learning how often labels are flipped.
#pragma once

#include "core/data/classes.h"
#include "core/labels/flip_model.h"
#include "core/runtime.h"

namespace svrtrim {

struct FlipData {
  Evidence evidence;  // Centred. No row's scores may have seen its own label.
  Labels labels;
  Matrix rough_scores;  // Only to start from.
  Vector overlap;       // A generous estimate of the weight that each class shares with others.
};

// Overlap and flips often explain the labels about equally well. So this returns the posterior
// modes of rival hypotheses, one of them with next to no flips, for chances to be averaged over.
std::vector<FlipModel> fit_flips(const FlipData& data, const Runtime& runtime);

}  // namespace svrtrim
