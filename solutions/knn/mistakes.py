"""Known mistakes in the kNN assignment."""

from autograder.key.edits import Mistake

DISTANCES = {"l1": "l1_distances", "l2-loops": "l2_distances_loops", "l2": "l2_distances"}
LOOPED = {"l1": "l1_distances", "l2-loops": "l2_distances_loops"}

AS_FLOATS = "X, X_train = np.asarray(X, dtype=float), np.asarray(X_train, dtype=float)"
WIDENED = "X_train = X_train.astype(np.promote_types(X_train.dtype, np.int16))"
CONVERSIONS = {"l1": WIDENED, "l2-loops": AS_FLOATS, "l2": AS_FLOATS}
SHIFT_IN_PLACE = """
    X = np.asarray(X, dtype=float)
    X -= X_train[0]
    X_train = X_train - X_train[0]"""
BUFFER = "np.zeros((len(X), len(X_train)))"
L1_ROW = "np.abs(X_train - query).sum(axis=1)"
L2_ROW = "np.sqrt(((X_train - query) ** 2).sum(axis=1))"
EXPANSION = "query_norms - 2 * X @ X_train.T + train_norms"
ROOT = "np.sqrt(np.maximum(squared, 0))"
NEAREST = "np.argsort(dists, axis=1)[:, :k]"
WINNER = "np.bincount(votes).argmax()"
REMEMBER = "self.X_train, self.y_train = X, y"
SPLIT = "X[num_val:], y[num_val:], X[:num_val], y[:num_val]"
FOLDS = "np.array_split(rows, num_folds)"
ACCURACY = "np.mean(predicted == y[held_out])"
MEAN = "np.mean(results[k])"

NO_ROOT = (
    "the distances are left squared",
    "Squared distances put neighbours in the same order, but the Euclidean distance is their root.",
)
OWN_ARRAY = "The caller still needs its data. Work on a new array, not in place."
TIE = "Count the votes first. Among the labels with the most, the smallest wins."

MISTAKES = [
    # All distance functions
    *(
        Mistake(
            f"{short}-uint8-wraps",
            name,
            {CONVERSIONS[short]: "pass"},
            "some step is done in an integer type that cannot hold its result",
            "A uint8 holds only whole numbers from 0 to 255. Convert before the first "
            "subtraction or product, not after it.",
            named_by="property",
            edge=True,
        )
        for short, name in DISTANCES.items()
    ),
    *(
        Mistake(
            f"{short}-changes-queries",
            name,
            {CONVERSIONS[short]: CONVERSIONS[short] + SHIFT_IN_PLACE},
            "the function writes into the caller's X",
            OWN_ARRAY,
            named_by="property",
            edge=True,
        )
        for short, name in DISTANCES.items()
    ),
    *(
        Mistake(
            f"{short}-whole-numbers",
            name,
            {BUFFER: "np.zeros((len(X), len(X_train)), dtype=int)"},
            "each distance is rounded down to a whole number",
            "An integer array drops the fraction of whatever is stored in it. "
            "Look at the dtype of your result.",
        )
        for short, name in LOOPED.items()
    ),
    # l1_distances
    Mistake(
        "l1-no-abs",
        "l1_distances",
        {L1_ROW: "(query - X_train).sum(axis=1)"},
        "the differences are summed with their signs",
        "Differences of opposite sign cancel. Each feature should add the size of its difference.",
    ),
    Mistake(
        "l1-abs-after-sum",
        "l1_distances",
        {L1_ROW: "np.abs((X_train - query).sum(axis=1))"},
        "the absolute value is taken after the sum",
        "By then differences of opposite sign have cancelled. Make each one positive first.",
    ),
    Mistake(
        "l1-mean",
        "l1_distances",
        {L1_ROW: "np.abs(X_train - query).mean(axis=1)"},
        "the differences are averaged over the features",
        "The L1 distance is a total. It is not divided by D.",
    ),
    Mistake(
        "l1-root",
        "l1_distances",
        {L1_ROW: f"np.sqrt({L1_ROW})"},
        "a square root is taken of the L1 distance",
        "The root in L2 undoes the squares. L1 has neither.",
    ),
    # l2_distances_loops
    Mistake("l2-loops-no-root", "l2_distances_loops", {"np.sqrt(": "("}, *NO_ROOT),
    Mistake(
        "l2-loops-root-before-sum",
        "l2_distances_loops",
        {L2_ROW: "np.sqrt((X_train - query) ** 2).sum(axis=1)"},
        "the absolute differences are summed, which is the L1 distance",
        "The root of a single square only undoes it. Take one root, of the whole sum.",
    ),
    Mistake(
        "l2-loops-square-after-sum",
        "l2_distances_loops",
        {L2_ROW: "np.sqrt((X_train - query).sum(axis=1) ** 2)"},
        "the differences are summed before they are squared",
        "Differences of opposite sign then cancel. Check what your brackets enclose.",
    ),
    Mistake(
        "l2-loops-no-axis",
        "l2_distances_loops",
        {".sum(axis=1)": ".sum()"},
        "the sum runs over all training rows as well as over the features",
        "Each training row needs its own distance. A sum or norm with no axis gives one number.",
    ),
    # l2_distances
    Mistake("l2-no-root", "l2_distances", {ROOT: "np.maximum(squared, 0)"}, *NO_ROOT),
    Mistake(
        "l2-no-factor-2",
        "l2_distances",
        {"2 * X @": "X @"},
        "the cross term of the expanded square lacks its factor of 2",
        "Multiply out the square of a difference of two numbers, and count the mixed products.",
    ),
    Mistake(
        "l2-cross-term-added",
        "l2_distances",
        {"- 2 * X @": "+ 2 * X @"},
        "the cross term of the expanded square has the wrong sign",
        "That is the length of the sum of two rows. Expand the square of their difference.",
    ),
    Mistake(
        "l2-total-train-norm",
        "l2_distances",
        {"(X_train**2).sum(axis=1)": "(X_train**2).sum()"},
        "the squares of all training rows are summed into one number",
        "Each training row has a squared length of its own. Sum along the features only.",
    ),
    Mistake(
        "l2-negative-under-root",
        "l2_distances",
        {ROOT: "np.sqrt(squared)"},
        "a squared distance that should be zero comes out negative, and its root is taken",
        "Rounding can leave a tiny negative where large terms cancel. Mend it before the root.",
        named_by="property",
        edge=True,
    ),
    Mistake(
        "l2-constant-under-root",
        "l2_distances",
        {ROOT: "np.sqrt(squared + 1e-8)"},
        "identical rows are left a small fixed distance apart",
        "A constant added under the root is large beside a short row. "
        "Change only the values that rounding has made negative.",
        named_by="cases",
        edge=True,
    ),
    Mistake(
        "l2-has-loop",
        "l2_distances",
        {EXPANSION: "np.array([((X_train - query) ** 2).sum(axis=1) for query in X])"},
        "Python visits the queries one at a time",
        "Expand the square of the difference. One matrix product then covers every pair.",
        named_by="property",
        edge=True,
    ),
    Mistake(
        "l2-all-differences",
        "l2_distances",
        {EXPANSION: "((X[:, None] - X_train) ** 2).sum(axis=2)"},
        "a temporary array is far larger than the (M, N) result",
        "Broadcasting every query against every training row stores M * N * D numbers. "
        "Expand the square of the difference, and look for a matrix product.",
        named_by="property",
        edge=True,
    ),
    # predict_labels
    Mistake(
        "vote-tie-to-largest",
        "predict_labels",
        {WINNER: "votes.max() - np.bincount(votes)[::-1].argmax()"},
        "a tied vote goes to the largest label",
        TIE,
    ),
    Mistake(
        "vote-tie-to-nearest",
        "predict_labels",
        {WINNER: "max(votes, key=list(votes).count)"},
        "a tied vote is settled by which voters are nearer",
        f"`Counter.most_common` and `max` keep whichever they met first. {TIE}",
    ),
    Mistake(
        "vote-tie-by-set-order",
        "predict_labels",
        {WINNER: "max(set(votes), key=list(votes).count)"},
        "a tied vote is settled by the order of a set",
        f"A set is not sorted, even if small ones look it. {TIE}",
    ),
    Mistake(
        "vote-farthest",
        "predict_labels",
        {NEAREST: "np.argsort(dists, axis=1)[:, -k:]"},
        "the k farthest examples vote",
        "Near means a small distance. Check which end of the sorted order you keep.",
    ),
    Mistake(
        "vote-one-too-many",
        "predict_labels",
        {"[:, :k]": "[:, : k + 1]"},
        "k + 1 neighbours vote",
        "Count your voters for k = 1. A slice already stops before its end index.",
    ),
    Mistake(
        "vote-skips-nearest",
        "predict_labels",
        {"[:, :k]": "[:, 1 : k + 1]"},
        "the nearest example is left out of the vote",
        "A query is not one of the training rows, so its nearest neighbour votes too.",
    ),
    Mistake(
        "vote-ignores-k",
        "predict_labels",
        {"[:, :k]": "[:, :1]"},
        "the single nearest example decides, whatever k is",
        "All k nearest examples have one vote each.",
    ),
    Mistake(
        "vote-tie-by-training-order",
        "predict_labels",
        {
            NEAREST: f"np.sort({NEAREST})",
            WINNER: "max(votes, key=list(votes).count)",
        },
        "a tied vote goes to the label that comes first in the training set",
        "The order of the training rows should not matter. A tie goes to the smallest label.",
    ),
    Mistake(
        "vote-equal-distances-merge",
        "predict_labels",
        {NEAREST: "np.array([[list(row).index(d) for d in sorted(row)[:k]] for row in dists])"},
        "of several examples at the same distance, the first votes in place of them all",
        "A distance does not identify an example. Sort the positions, not the distances.",
    ),
    Mistake(
        "vote-returns-count",
        "predict_labels",
        {WINNER: "np.bincount(votes).max()"},
        "the winner's number of votes is returned in place of its label",
        "You need to know where the largest count is, not how large it is.",
    ),
    Mistake(
        "vote-returns-position",
        "predict_labels",
        {WINNER: "np.unique(votes, return_counts=True)[1].argmax()"},
        "the winner's position among the distinct labels is returned in place of the label",
        "Not every label gets a vote, so turn a position in the counts back into a label.",
    ),
    Mistake(
        "vote-fails-at-k-equals-n",
        "predict_labels",
        {NEAREST: "np.argpartition(dists, k, axis=1)[:, :k]"},
        "the code breaks just when k equals the number of training examples",
        "Positions count from 0, so the kth nearest is not at position k. "
        "`np.argpartition` takes a position.",
        named_by="cases",
    ),
    Mistake(
        "vote-ten-classes",
        "predict_labels",
        {WINNER: "np.eye(10)[votes].sum(axis=0).argmax()"},
        "the code breaks just when a label of 10 or more gets a vote",
        "The number of classes is not fixed. Take it from the labels.",
        named_by="cases",
    ),
    Mistake(
        "vote-changes-dists",
        "predict_labels",
        {NEAREST: f"{NEAREST}\n    np.put_along_axis(dists, nearest, np.inf, axis=1)"},
        "the function writes into the caller's dists",
        "The caller may use the same distances with another k. "
        "Do not sort them, or cross them out, in place.",
        named_by="property",
        edge=True,
    ),
    # KNearestNeighbor
    Mistake(
        "classifier-ignores-k",
        "KNearestNeighbor",
        {"self.y_train, k)": "self.y_train, 1)"},
        "the single nearest example decides, whatever k is",
        "Follow k from the arguments of predict to the vote.",
    ),
    Mistake(
        "classifier-always-l2",
        "KNearestNeighbor",
        {"}[distance]": '}["l2"]'},
        'the L2 distance is used even when distance is "l1"',
        "The distance argument chooses which of your distance functions is called.",
    ),
    Mistake(
        "classifier-integer-features",
        "KNearestNeighbor",
        {"measure(X, self.X_train)": "measure(X.astype(int), self.X_train.astype(int))"},
        "the features are cut down to whole numbers",
        "Features need not be raw pixels. To be safe from uint8, use a type that keeps fractions.",
    ),
    Mistake(
        "classifier-keeps-old-data",
        "KNearestNeighbor",
        {
            REMEMBER: 'self.X_train = np.vstack([getattr(self, "X_train", X[:0]), X])\n'
            '        self.y_train = np.append(getattr(self, "y_train", y[:0]), y)'
        },
        "something from earlier use survives a second call of train",
        "Training again replaces the data, and anything that was computed from it.",
        named_by="property",
    ),
    Mistake(
        "classifier-shares-data",
        "KNearestNeighbor",
        {REMEMBER: "type(self).X_train, type(self).y_train = X, y"},
        "using one classifier changes what another predicts",
        "Globals and class attributes are shared. Each classifier needs data of its own.",
        named_by="property",
    ),
    Mistake(
        "classifier-changes-training-data",
        "KNearestNeighbor",
        {
            REMEMBER: f"self.mean = X.mean(axis=0)\n        X -= self.mean\n        {REMEMBER}",
            "measure(X, ": "measure(X - self.mean, ",
        },
        "the classifier writes into the caller's training examples",
        "Storing an array does not copy it, so a change to yours is a change to the caller's.",
        named_by="property",
        edge=True,
    ),
    # validation_split
    Mistake(
        "split-last-rows",
        "validation_split",
        {SPLIT: "X[:-num_val], y[:-num_val], X[-num_val:], y[-num_val:]"},
        "the last rows are held out for validation",
        "Here the validation set is the first num_val rows.",
    ),
    Mistake(
        "split-sets-swapped",
        "validation_split",
        {SPLIT: "X[:num_val], y[:num_val], X[num_val:], y[num_val:]"},
        "the first num_val rows are returned as the training set",
        "Those rows are the validation set, which comes second in the result.",
    ),
    # cross_validate
    Mistake(
        "cv-percent",
        "cross_validate",
        {ACCURACY: f"100 * {ACCURACY}"},
        "accuracies are percentages",
        "An accuracy here is a fraction, from 0 to 1.",
    ),
    Mistake(
        "cv-counts",
        "cross_validate",
        {"np.mean(": "np.sum("},
        "the right predictions are counted, but not divided by the size of the fold",
        "An accuracy is the share of the fold that was predicted correctly.",
    ),
    Mistake(
        "cv-one-fold-size",
        "cross_validate",
        {ACCURACY: "np.sum(predicted == y[held_out]) / (len(X) // num_folds)"},
        "every fold's count is divided by the size of the smallest fold",
        "When N does not divide evenly, the first folds are one row longer.",
    ),
    Mistake(
        "cv-trains-on-held-out",
        "cross_validate",
        {"np.delete(rows, held_out)": "rows"},
        "the held-out fold is part of the training data",
        "Each query then finds itself, and k = 1 looks perfect. Train on the other folds only.",
    ),
    Mistake(
        "cv-drops-remainder",
        "cross_validate",
        {"np.arange(len(X))": "np.arange(len(X) - len(X) % num_folds)"},
        "the rows left over from equal folds are never used",
        "Every row belongs to a fold. See how `np.array_split` shares out a remainder.",
    ),
    Mistake(
        "cv-remainder-never-held-out",
        "cross_validate",
        {FOLDS: "np.split(rows[: len(X) - len(X) % num_folds], num_folds)"},
        "the rows left over from equal folds are trained on, but never held out",
        "Every row belongs to a fold. See how `np.array_split` shares out a remainder.",
    ),
    Mistake(
        "cv-remainder-in-last-fold",
        "cross_validate",
        {FOLDS: "np.split(rows, len(X) // num_folds * np.arange(1, num_folds))"},
        "all the rows left over from equal folds go to the last fold",
        "`np.array_split` gives one extra row to each of the first folds.",
    ),
    Mistake(
        "cv-needs-equal-folds",
        "cross_validate",
        {FOLDS: "np.split(rows, num_folds)"},
        "the code breaks just when the rows do not divide evenly into folds",
        "Folds may differ in size. `np.split` refuses that, and so does stacking them.",
        named_by="cases",
    ),
    Mistake(
        "cv-always-l2",
        "cross_validate",
        {"X[held_out], k, distance)": "X[held_out], k)"},
        'the L2 distance is used even when distance is "l1"',
        "Follow distance from the arguments of cross_validate to the prediction.",
    ),
    Mistake(
        "cv-always-one-neighbour",
        "cross_validate",
        {"X[held_out], k, distance)": "X[held_out], distance=distance)"},
        "every k is scored with a single neighbour",
        "Follow each k from k_choices to the prediction.",
    ),
    Mistake(
        "cv-one-list",
        "cross_validate",
        {"{k: [] for k in k_choices}": "dict.fromkeys(k_choices, [])"},
        "the result has the wrong shape, or the code breaks, just when there is more than one k",
        "Each k needs a list of its own. Look for one list that they all append to.",
        named_by="cases",
    ),
    Mistake(
        "cv-sorts-choices",
        "cross_validate",
        {"    rows = ": "    k_choices.sort()\n    rows = "},
        "the function changes the caller's k_choices",
        "A list's `sort` and `pop` work in place. Make a new list.",
        named_by="property",
        edge=True,
    ),
    # best_k
    Mistake(
        "best-k-tie-to-first",
        "best_k",
        {"sorted(results)": "results"},
        "a tie goes to the k that comes first in the dict",
        "The keys may come in any order. A tie goes to the smallest k.",
    ),
    Mistake(
        "best-k-tie-to-largest",
        "best_k",
        {"sorted(results)": "sorted(results, reverse=True)"},
        "a tie goes to the largest k",
        "A tie goes to the smallest k. See what your comparison does with equal means.",
    ),
    Mistake(
        "best-k-best-fold",
        "best_k",
        {MEAN: "max(results[k])"},
        "each k is judged by its best fold",
        "One fold can be lucky. Compare the means over all folds.",
    ),
    Mistake(
        "best-k-returns-position",
        "best_k",
        {
            "return max(": "best = max(",
            f"{MEAN}))": f"{MEAN}))\n    return sorted(results).index(best)",
        },
        "the best k's position among the sorted choices is returned in place of k",
        "`argmax` gives a position. Turn it back into a value of k.",
    ),
]
