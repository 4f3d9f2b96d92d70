#include "core/labels/flip_model.h"

namespace svrtrim {

Evidence centred(Evidence evidence) {
  for (Matrix& scores : evidence) {
    scores.colwise() -=
        Vector(scores * Vector::Constant(scores.cols(), 1 / as_real(scores.cols())));
  }
  return evidence;
}

Matrix softmax(Matrix values) {
  Array largest = values.col(0);
  for (Index k = 1; k < values.cols(); ++k) largest = largest.max(values.col(k).array());
  Array totals = Array::Zero(values.rows());
  for (Index k = 0; k < values.cols(); ++k) {
    values.col(k) = (values.col(k).array() - largest).max(-kLargestExponent).exp();
    totals += values.col(k).array();
  }
  values.array().colwise() *= Array(totals.inverse());
  return values;
}

Matrix FlipModel::blended(const Evidence& evidence) const {
  Matrix sum = Matrix::Zero(evidence[0].rows(), evidence[0].cols());
  // A column stays in the cache while each kind is added to it.
  for (Index k = 0; k < sum.cols(); ++k) {
    for (Index j = 0; j < blend.size(); ++j) sum.col(k) += blend[j] * evidence[j].col(k);
  }
  return sum;
}

Matrix FlipModel::chances(const Matrix& blended) const {
  return softmax((blended * slopes.asDiagonal()).rowwise() + offsets.transpose());
}

void FlipModel::save(Record& record, const std::string& name) const {
  record.set(name + "_blend", blend);
  record.set(name + "_slopes", slopes);
  record.set(name + "_offsets", offsets);
  record.set(name + "_flips", flips);
  record.set(name + "_natural", natural);
  record.set(name + "_share", share);
}

void FlipModel::load(const Record& record, const std::string& name, Index kinds, Index classes) {
  blend = record.vector(name + "_blend", kinds);
  slopes = record.vector(name + "_slopes", classes);
  offsets = record.vector(name + "_offsets", classes);
  flips = record.matrix(name + "_flips", classes, classes);
  natural = record.matrix(name + "_natural", classes, classes);
  share = record.number(name + "_share");
}

}  // namespace svrtrim
