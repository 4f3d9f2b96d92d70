// Each class's share of the labels near a point, by kernel ridge regression on landmarks.
#pragma once

#include <string>

#include "core/data/classes.h"
#include "core/data/record.h"
#include "core/kernel/kernel.h"

namespace svrtrim {

// The gamma of a radial basis kernel as wide as the cloud of points.
double wide_gamma(const Matrix& points);

// The gamma of the finest detail that so many landmarks can follow.
double narrow_gamma(const Matrix& points, Index landmarks);

class RidgeScores {
 public:
  // Returns each row's scores from the fit without it, with a column for each class.
  Matrix fit(const Matrix& points, const Labels& labels, double gamma, Index landmarks,
             const Runtime& runtime);
  Matrix scores(const Matrix& points, const Runtime& runtime) const;

  void save(Record& record, const std::string& name) const;
  void load(const Record& record, const std::string& name, Index cols, Index classes);

 private:
  Kernel kernel_{KernelType::kRbf};
  Matrix landmarks_;
  Matrix coefficients_;  // The intercepts come first.
};

}  // namespace svrtrim
