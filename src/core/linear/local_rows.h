// The rows of a problem in memory, as a source for screening.
#pragma once

#include "core/linear/row_source.h"

namespace svrtrim {

class LocalRows : public RowSource {
 public:
  // `present` rows have a positive cost, and the first band is to hold `size` of them.
  LocalRows(const LinearProblem& whole, const Vector& sensitivity, Index present, Index size,
            const Runtime& runtime);

  Index present() const override { return present_; }
  double width_for(const Vector& theta, Index size) const override;
  Screened screen(const Vector& theta, double width) override;
  Outside verify(const Vector& theta, const Band& band, const Vector& dual) override;
  bool pin_crossed() override;
  void pin_most_sensitive(Index count) override;

  // Every row's fitted and dual value after the last pass.
  Solution state;

 private:
  Rows add_pinned(Rows& band);

  const LinearProblem& whole_;
  const Problem& problem_;
  const Vector& sensitivity_;
  const Runtime& runtime_;
  Index present_;
  Rows probe_rows_;
  Matrix probe_;
  Rows crossed_;
  Rows pinned_;
};

}  // namespace svrtrim
