// Weighted least squares on standardised columns and coded factors. No level is a reference, so the
// effects hold any intercept.
#pragma once

#include "core/model/smoother.h"
#include "core/panel/panel_system.h"

namespace svrtrim {

// The same columns, with no level held at zero.
Columns without_references(Columns x);

// Holds a coefficient that the weighted rows say nothing about where it is, with a vast variance.
void factor_least_squares(PanelSystem& system, const Vector& weights);

class PanelSmoother : public Learner {
 public:
  PanelSmoother(const Columns& x, const Scaling& scaling, const Vector& y, const Runtime& runtime);

  bool penalised() const override { return false; }
  Smoothed at(const Vector& theta) const override;
  void refit(const Vector& weights, Smoothed& fit) const override;
  // The same, but leaves the variances as they are.
  void move(const Vector& weights, Smoothed& fit) const;

  // As the last fit left it.
  const PanelSystem& system() const { return system_; }

 private:
  Matrix values_;
  Columns x_;
  const Vector& y_;
  mutable PanelSystem system_;
};

}  // namespace svrtrim
