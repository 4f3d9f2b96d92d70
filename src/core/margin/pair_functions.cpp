#include "core/margin/pair_functions.h"

#include <algorithm>

#include "core/data/sparse_columns.h"
#include "core/simd/loops.h"

namespace svrtrim {
namespace {

constexpr Index kBlockRows = 2 * simd::kPadding;
using BlockColumn = Eigen::Matrix<double, kBlockRows, 1>;
using Block = Eigen::Matrix<double, kBlockRows, Eigen::Dynamic>;

// Calls visit(first row, decision values) for each block of rows.
template <typename Visit>
void for_each_block(const PairFunctions& functions, const Columns& x, const Runtime& runtime,
                    Visit visit) {
  if (x.sparse && functions.kernel.type == KernelType::kLinear) {
    runtime.require_memory(8 * as_real(x.rows) * as_real(functions.intercepts.size()));
    Matrix values = functions.intercepts.transpose().replicate(x.rows, 1);
    for (Index term = 0; term < length(functions.sources); ++term) {
      runtime.poll();
      x.sparse->add_column(functions.sources[term], functions.coefficients[term],
                           values.col(functions.pairs[term]));
    }
    return visit(0, values);
  }
  const StandardisedColumns points(x, functions.scaling);
  const Matrix by_centre = functions.centres.transpose();
  runtime.parallel((x.rows + kBlockRows - 1) / kBlockRows, [&](Index task) {
    runtime.poll();
    const Index first = task * kBlockRows;
    const Index count = std::min(kBlockRows, x.rows - first);
    Matrix block = Matrix::Zero(kBlockRows, x.cols());
    points.load({first}, block.topRows(count));
    Block values = functions.intercepts.transpose().replicate<kBlockRows, 1>();
    BlockColumn column;
    for (Index term = 0, last = -1; term < length(functions.sources); ++term) {
      const Index source = functions.sources[term];
      if (source != last && functions.kernel.type == KernelType::kLinear) {
        column = block.col(source);
      } else if (source != last) {
        functions.kernel.row(block, by_centre.col(source).data(), column.data());
      }
      last = source;
      values.col(functions.pairs[term]) += functions.coefficients[term] * column;
    }
    visit(first, values.topRows(count));
  });
}

}  // namespace

std::vector<Pair> pairs_of(Index classes) {
  std::vector<Pair> pairs;
  for (Index first = 0; first < classes; ++first) {
    for (Index second = first + 1; second < classes; ++second) pairs.push_back({first, second});
  }
  return pairs;
}

Matrix PairFunctions::decisions(const Columns& x, const Runtime& runtime) const {
  Matrix found(x.rows, intercepts.size());
  for_each_block(*this, x, runtime, [&](Index first, const auto& values) {
    found.middleRows(first, values.rows()) = values;
  });
  return found;
}

Matrix PairFunctions::scores(const Columns& x, const Runtime& runtime) const {
  const std::vector<Pair> all = pairs_of(classes);
  Matrix found = Matrix::Constant(x.rows, classes, kInfinity);
  for_each_block(*this, x, runtime, [&](Index first, const auto& values) {
    auto own = found.middleRows(first, values.rows());
    for (Index k = 0; k < length(all); ++k) {
      own.col(all[k].first) = own.col(all[k].first).cwiseMin(-values.col(k));
      own.col(all[k].second) = own.col(all[k].second).cwiseMin(values.col(k));
    }
  });
  return found;
}

Record PairFunctions::save() const {
  Record record;
  record.set("centre", scaling.centre);
  record.set("spread", scaling.spread);
  record.set("centres", centres);
  record.set("intercepts", intercepts);
  record.set("sources", sources);
  record.set("pairs", pairs);
  record.set("coefficients", coefficients);
  return record;
}

PairFunctions PairFunctions::load(const Record& record, const Kernel& kernel, Index classes,
                                  Index cols) {
  PairFunctions functions;
  functions.classes = classes;
  functions.kernel = kernel;
  functions.scaling = {record.vector("centre", cols), record.vector("spread", cols)};
  functions.centres = record.matrix("centres", Record::kAnySize, cols);
  functions.intercepts = record.vector("intercepts", classes * (classes - 1) / 2);
  functions.sources = record.positions(
      "sources", kernel.type == KernelType::kLinear ? cols : functions.centres.rows());
  functions.pairs = record.positions("pairs", functions.intercepts.size());
  functions.coefficients = record.vector("coefficients", length(functions.sources));
  if (length(functions.pairs) != length(functions.sources)) throw Damaged("pairs");
  return functions;
}

}  // namespace svrtrim
