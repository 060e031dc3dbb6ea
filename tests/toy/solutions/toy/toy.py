import numpy as np


def double(x):
    """Twice x."""
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION


def total(x):
    """The sum of x."""
    # BEGIN SOLUTION
    return np.sum(x)
    # END SOLUTION


def double_total(x):
    """Twice the sum of x."""
    # BEGIN SOLUTION
    return total(double(x))
    # END SOLUTION


def classify(X_train, y_train, X):
    """The label of the training image that is nearest in brightness."""
    # BEGIN SOLUTION
    return y_train[np.abs(X.mean((1, 2, 3))[:, None] - X_train.mean((1, 2, 3))).argmin(1)]
    # END SOLUTION
