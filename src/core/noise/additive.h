// A sum of effects, one for each of some covariates.
#pragma once

#include "core/data/record.h"
#include "core/data/table.h"

namespace svrtrim {

struct Estimate {
  double mean = 0;
  double variance = 0;
};

// An effect for each level of a factor, or linear between knots and level beyond them.
struct Term {
  Index covariate = 0;
  Vector knots;
  Vector mean;
  Vector variance;
};

struct Additive {
  Estimate level;
  std::vector<Term> terms;

  // Without the variance of the level, which all rows share. A missing covariate adds nothing.
  Estimate at(const Variables& covariates, Index i) const;
  // The same for a run of rows: a column for each, with its mean and variance.
  Eigen::Array2Xd at(const Variables& covariates, Index first, Index count) const;
  void save(const std::string& name, Record& record) const;
  static Additive load(const std::string& name, const Record& record, const Variables& covariates);
};

}  // namespace svrtrim
