"""One RBF regression by Intel's extension for scikit-learn, on two threads.

Arguments: a table whose last column is the response, a file to write, gamma, cost and epsilon.
Writes each row's dual value and fitted value, and the seconds to fit and to predict.
"""
import sys
import time

import daal4py
import numpy as np
from sklearnex.svm import SVR


def timed(job):
    started = time.perf_counter()
    return job(), time.perf_counter() - started


daal4py.daalinit(2)
table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
x, y = np.ascontiguousarray(table[:, :-1]), table[:, -1].copy()
gamma, cost, epsilon = map(float, sys.argv[3:6])
model, fitting = timed(lambda: SVR(gamma=gamma, C=cost, epsilon=epsilon).fit(x, y))
fitted, predicting = timed(lambda: model.predict(x))
dual = np.zeros(len(y))
dual[model.support_] = model.dual_coef_[0]
np.savetxt(
    sys.argv[2],
    np.column_stack(np.broadcast_arrays(dual, fitted, fitting, predicting)),
    delimiter=",", header="dual,fitted,fitting,predicting", comments="",
)
