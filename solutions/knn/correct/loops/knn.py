"""A careful beginner: plain loops, lists as results, labels as whole floats, and prints."""

import math

import numpy as np


def l1_distances(X: np.ndarray, X_train: np.ndarray) -> list[list[float]]:
    X = np.array(X, dtype=float)
    X_train = np.array(X_train, dtype=float)
    dists = []
    for i in range(len(X)):
        row = []
        for j in range(len(X_train)):
            row.append(float(np.abs(X[i] - X_train[j]).sum()))
        dists.append(row)
    return dists


def l2_distances_loops(X: np.ndarray, X_train: np.ndarray) -> list[list[float]]:
    tests = np.array(X, dtype=float).tolist()
    trains = np.array(X_train, dtype=float).tolist()
    dists = []
    for a in tests:
        row = []
        for b in trains:
            total = 0.0
            for d in range(len(a)):
                total += (a[d] - b[d]) ** 2
            row.append(math.sqrt(total))
        dists.append(row)
    return dists


def l2_distances(X: np.ndarray, X_train: np.ndarray) -> list[list[float]]:
    X = np.array(X, dtype=float)
    X_train = np.array(X_train, dtype=float)
    test_squares = np.sum(X**2, axis=1).reshape(-1, 1)
    train_squares = np.sum(X_train**2, axis=1).reshape(1, -1)
    squares = test_squares + train_squares - 2 * np.dot(X, X_train.T)
    squares[squares < 0] = 0  # rounding can make these slightly negative
    return np.sqrt(squares).tolist()


def predict_labels(dists: np.ndarray, y_train: np.ndarray, k: int) -> list[float]:
    predictions = []
    for i in range(len(dists)):
        order = np.argsort(dists[i])
        votes = {}
        for j in range(k):
            label = int(y_train[order[j]])
            votes[label] = votes.get(label, 0) + 1
        winner = -1
        most = 0
        for label in sorted(votes):
            if votes[label] > most:
                winner = label
                most = votes[label]
        predictions.append(float(winner))
    return predictions


class KNearestNeighbor:
    def __init__(self) -> None:
        self.images = []
        self.labels = []

    def train(self, X: np.ndarray, y: np.ndarray) -> None:
        self.images = []
        self.labels = []
        for i in range(len(X)):
            self.images.append(np.array(X[i]))
            self.labels.append(y[i])

    def predict(self, X: np.ndarray, k: int = 1, distance: str = "l2") -> list[float]:
        if distance == "l1":
            dists = l1_distances(X, self.images)
        elif distance == "l2":
            dists = l2_distances(X, self.images)
        else:
            raise ValueError("distance must be l1 or l2")
        return predict_labels(dists, self.labels, k)


def validation_split(X: np.ndarray, y: np.ndarray, num_val: int) -> list[list]:
    X_train, y_train, X_val, y_val = [], [], [], []
    for i in range(len(X)):
        if i < num_val:
            X_val.append(X[i])
            y_val.append(float(y[i]))
        else:
            X_train.append(X[i])
            y_train.append(float(y[i]))
    return [X_train, y_train, X_val, y_val]


def cross_validate(
    X: np.ndarray, y: np.ndarray, k_choices: list[int], num_folds: int = 5, distance: str = "l2"
) -> dict[int, list[float]]:
    results = {}
    for k in k_choices:
        results[k] = []
        start = 0
        for fold in range(num_folds):
            stop = start + len(X) // num_folds
            if fold < len(X) % num_folds:
                stop += 1
            model = KNearestNeighbor()
            model.train(list(X[:start]) + list(X[stop:]), list(y[:start]) + list(y[stop:]))
            predictions = model.predict(X[start:stop], k, distance)
            right = 0
            for i in range(start, stop):
                if predictions[i - start] == y[i]:
                    right += 1
            results[k].append(right / (stop - start))
            start = stop
        print("k =", k, "accuracies:", results[k])
    return results


def best_k(results: dict[int, list[float]]) -> int:
    best = 0
    best_mean = -1.0
    for k in sorted(results):
        mean = sum(results[k]) / len(results[k])
        if mean > best_mean:
            best = k
            best_mean = mean
    return best


if __name__ == "__main__":
    points = np.array([[0, 0], [9, 9], [0, 1], [9, 8], [1, 0], [8, 9]])
    print("best k:", best_k(cross_validate(points, np.array([0, 1, 0, 1, 0, 1]), [1, 3], 3)))
