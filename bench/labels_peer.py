"""cleanlab on five-fold probabilities from scikit-learn's SVM, for bench/labels.R.

Usage: python labels_peer.py IN.csv OUT.csv. The first column of IN.csv is the label, from 0.
"""
import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale
from sklearn.svm import SVC

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
labels = table[:, 0].astype(int)

chances = cross_val_predict(
    SVC(probability=True, random_state=0), scale(table[:, 1:]), labels,
    cv=StratifiedKFold(5, shuffle=True, random_state=0), method="predict_proba",
)
flagged = find_label_issues(labels, chances, n_jobs=1)
doubt = 1 - get_label_quality_scores(labels, chances)

np.savetxt(sys.argv[2], np.column_stack([doubt, flagged]), delimiter=",",
           header="doubt,flagged", comments="")
