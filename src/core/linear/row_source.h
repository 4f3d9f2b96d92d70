// All that screening asks of the rows, wherever they lie: sums, and the few that pass a filter.
#pragma once

#include "core/linear/band.h"
#include "core/linear/passes.h"

namespace svrtrim {

struct Screened {
  Band band;           // With every other row folded in.
  Vector sensitivity;  // Of the band's rows.
  double loss = 0;     // Over all rows.
};

struct Outside {
  Certificate certificate;  // Every row's loss, and the gap of the rows outside the band.
  Index crossed = 0;        // How many of those have changed sides.
};

// A row's sensitivity is how far its fitted value moves with the coefficients, 1 for a typical row.
class RowSource {
 public:
  virtual ~RowSource() = default;

  // The number of rows that a band could hold.
  virtual Index present() const = 0;
  // The width, per unit of sensitivity, that about `size` rows fall within.
  virtual double width_for(const Vector& theta, Index size) const = 0;
  // The problem around theta, with only the rows within that width of an edge left unfolded.
  virtual Screened screen(const Vector& theta, double width) = 0;
  // Checks the last band's optimum, which is at theta and has these dual values.
  virtual Outside verify(const Vector& theta, const Band& band, const Vector& dual) = 0;

  // These add rows to every later band. The first is false if the source cannot single out rows.
  virtual bool pin_crossed() = 0;
  virtual void pin_most_sensitive(Index count) = 0;
};

// Each row's distance from an edge, per unit of its sensitivity.
inline Vector edge_distances(const Problem& problem, const Vector& fitted,
                             const Vector& sensitivity) {
  return Vector::NullaryExpr(problem.rows(), [&](Index i) {
    return edge_distance(problem, i, problem.y[i] - fitted[i]) / sensitivity[i];
  });
}

// Rows that tie on an edge are in the band or out of it together.
inline double past_ties(double width, const Vector& fitted) {
  return width * (1 + 1e-6) + 1e-9 * fitted.cwiseAbs().mean() + 1e-300;
}

}  // namespace svrtrim
