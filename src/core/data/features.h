// What the linear engine sees of the data: a few rows at a time, never the whole matrix.
#pragma once

#include <algorithm>
#include <utility>

#include "core/data/columns.h"
#include "core/data/scaling.h"
#include "core/problem.h"

namespace svrtrim {

// Rows first, first + 1, ..., or, with a list, the rows listed from that position on.
struct RowRun {
  Index first = 0;
  const Rows* list = nullptr;

  Index operator[](Index k) const { return list == nullptr ? first + k : (*list)[first + k]; }
};

class Features {
 public:
  virtual ~Features() = default;
  virtual Index rows() const = 0;
  virtual Index cols() const = 0;
  // Fills `out` with as many rows as it has.
  virtual void load(RowRun run, MatrixSlice out) const = 0;
};

class StandardisedColumns : public Features {
 public:
  StandardisedColumns(Columns x, const Scaling& scaling)
      : x_(std::move(x)), centre_(scaling.centre), factors_(scaling.factors()) {}

  explicit StandardisedColumns(const Matrix& x)
      : StandardisedColumns(Columns::of(x), Scaling::identity(x.cols())) {}

  Index rows() const override { return x_.rows; }
  Index cols() const override { return x_.cols(); }

  void load(RowRun run, MatrixSlice out) const override;

  Matrix gather(const Rows& which) const {
    Matrix values(length(which), cols());
    load({0, &which}, values);
    return values;
  }

 private:
  Columns x_;
  Vector centre_;
  Vector factors_;
};

class SideBySide : public Features {
 public:
  SideBySide(const Features& left, const Features& right) : left_(left), right_(right) {}

  Index rows() const override { return left_.rows(); }
  Index cols() const override { return left_.cols() + right_.cols(); }

  void load(RowRun run, MatrixSlice out) const override {
    left_.load(run, out.leftCols(left_.cols()));
    right_.load(run, out.rightCols(right_.cols()));
  }

 private:
  const Features& left_;
  const Features& right_;
};

// Features behind their intercept columns.
class Design : public Features {
 public:
  Design(const Features& features, bool intercept)
      : features_(features), intercepts_(intercept ? 1 : 0) {}

  Design(const Features& features, const Problem& problem)
      : features_(features), intercepts_(problem.groups()), side_(&problem.side) {}

  Index rows() const override { return features_.rows(); }
  Index cols() const override { return intercepts_ + features_.cols(); }

  void load(RowRun run, MatrixSlice out) const override {
    if (intercepts_ == 1) out.col(0).setOnes();
    for (Index k = 0; intercepts_ == 2 && k < out.rows(); ++k) {
      out(k, 0) = static_cast<double>((*side_)[run[k]] > 0);
      out(k, 1) = 1 - out(k, 0);
    }
    features_.load(run, out.rightCols(features_.cols()));
  }

  // Widens a penalty on the features with zeros for the intercepts.
  Matrix with_free_intercepts(const Matrix& penalty) const {
    Matrix widened = Matrix::Zero(cols(), cols());
    widened.bottomRightCorner(penalty.rows(), penalty.cols()) = penalty;
    return widened;
  }

 private:
  const Features& features_;
  Index intercepts_;
  const Vector* side_ = nullptr;
};

}  // namespace svrtrim
