"""Known mistakes in the SVM assignment."""

from collections.abc import Mapping

from autograder.key.edits import Mistake, NamedBy

SINGLE = "svm_loss_single"
SVM_NAIVE, SVM_VECTORIZED = HINGE = "svm_loss_naive", "svm_loss_vectorized"
SOFTMAX_NAIVE, SOFTMAX_VECTORIZED = SOFTMAX = "softmax_loss_naive", "softmax_loss_vectorized"
LOSSES = (*HINGE, *SOFTMAX)

MEAN_IMAGE = "np.mean(X_train, axis=0)"
CENTRED = "return (X - mean_image) / 255"
ONES = "np.ones((len(X), 1))"
PENALTY, PENALTY_GRADIENT = " + reg * np.sum(W**2)", " + 2 * reg * W"
TRUE_CLASS = "-dscores.sum(axis=1)"
SHIFT, ROW_SHIFT = "scores - scores.max()", "scores - scores.max(axis=1, keepdims=True)"

Edits = Mapping[str, str]


def shared(
    id: str,
    edits: Mapping[str, Edits],
    when: str,
    advice: str,
    named_by: NamedBy = "values",
    edge: bool = False,
) -> list[Mistake]:
    """The same mistake in several losses. `edits` holds the edits of each."""
    return [
        Mistake(
            f"{name.replace('_loss_', '-')}-{id}", name, edits[name], when, advice, named_by, edge
        )
        for name in edits
    ]


def alike(names: tuple[str, ...], edits: Edits) -> dict[str, Edits]:
    return dict.fromkeys(names, edits)


MISTAKES = [
    # preprocess
    Mistake(
        "preprocess-own-mean",
        "preprocess",
        {MEAN_IMAGE: "np.mean(X, axis=0)"},
        "the mean is taken from X, not from X_train",
        "Test images must be shifted just as the training images were, by the training mean.",
    ),
    Mistake(
        "preprocess-scalar-mean",
        "preprocess",
        {MEAN_IMAGE: "np.mean(X_train)"},
        "one mean of all training pixels is subtracted",
        "The mean image has a value for each pixel. Average over the examples only.",
    ),
    Mistake(
        "preprocess-no-scaling",
        "preprocess",
        {CENTRED: "return X - mean_image"},
        "the centred pixels are not divided by 255",
        "The result should lie between -1 and 1.",
    ),
    Mistake(
        "preprocess-scales-mean-only",
        "preprocess",
        {CENTRED: "return X - mean_image / 255"},
        "only the mean image is divided by 255",
        "Division binds more tightly than subtraction. The whole difference is scaled.",
    ),
    Mistake(
        "preprocess-uint8-result",
        "preprocess",
        {MEAN_IMAGE: f"{MEAN_IMAGE}.astype(X_train.dtype)"},
        "some step is done in an integer type that cannot hold its result",
        "Means have fractions and centred pixels can be negative. Convert before any arithmetic.",
        named_by="property",
        edge=True,
    ),
    Mistake(
        "preprocess-uint8-in-place",
        "preprocess",
        {CENTRED: "X = X.copy()\n    X -= mean_image\n    return X / 255"},
        "the code works on floats, but breaks on uint8 pixels",
        "`-=` and `/=` keep an array's type, and a copy of a uint8 array is still uint8.",
        named_by="property",
        edge=True,
    ),
    Mistake(
        "preprocess-changes-images",
        "preprocess",
        {CENTRED: "X = np.asarray(X, dtype=float)\n    X -= mean_image\n    return X / 255"},
        "preprocess writes into the caller's X",
        "`np.asarray` does not copy an array that already has the type. Make a new array.",
        named_by="property",
        edge=True,
    ),
    # add_bias
    Mistake(
        "bias-first",
        "add_bias",
        {f"[X, {ONES}]": f"[{ONES}, X]"},
        "the column of ones comes first",
        "Some books put it there. Here it comes last, so the last row of W holds the biases.",
    ),
    Mistake(
        "bias-zeros",
        "add_bias",
        {"np.ones(": "np.zeros("},
        "the new column holds zeros",
        "A weight times zero adds nothing to a score. The column must pass the bias through.",
    ),
    # predict
    Mistake(
        "predict-lowest",
        "predict",
        {"np.argmax": "np.argmin"},
        "the class with the lowest score is chosen",
        "A score is not a distance or a loss: higher is better.",
    ),
    Mistake(
        "predict-returns-score",
        "predict",
        {"np.argmax": "np.max"},
        "the highest score is returned in place of its class",
        "You need to know where the highest score is, not how high it is.",
    ),
    Mistake(
        "predict-wrong-axis",
        "predict",
        {"axis=1": "axis=0"},
        "the best example is chosen for each class, not the best class for each example",
        "The scores are (N, C). The result needs one label for each row.",
    ),
    # The three hinge losses
    *shared(
        "counts-true-class",
        {
            SINGLE: {"    margins[y] = 0\n": ""},
            SVM_NAIVE: {"j != label and ": ""},
            SVM_VECTORIZED: {"margins.sum() / N": "margins.sum() / N + delta"},
        },
        "each example's loss is too large by delta, as if the true class were a wrong one",
        "The true class is always delta short of beating itself. Sum over the wrong classes only.",
    ),
    *shared(
        "subtracts-one",
        {
            SINGLE: {"margins[y] = 0": "margins[y] -= 1"},
            SVM_VECTORIZED: {"margins.sum() / N": "margins.sum() / N + delta - 1"},
        },
        "the true class's term is cancelled by subtracting 1",
        "That term equals 1 only for the default margin. Work it out for any delta.",
    ),
    *shared(
        "ignores-delta",
        alike((SINGLE, *HINGE), {"] + delta": "] + 1"}),
        "the margin is always 1, whatever delta is",
        "The lecture's formula has a 1 where this function takes delta.",
    ),
    *shared(
        "scores-swapped",
        {
            SINGLE: {"scores - scores[y]": "scores[y] - scores"},
            SVM_NAIVE: {"scores[j] - scores[label]": "scores[label] - scores[j]"},
            SVM_VECTORIZED: {
                "scores - scores[rows, y][:, None]": "scores[rows, y][:, None] - scores"
            },
        },
        "the wrong class's score is subtracted from the true class's",
        "That punishes a good classifier. The loss should grow with a wrong class's score.",
    ),
    *shared(
        "no-hinge",
        {
            SINGLE: {"np.maximum(0, ": "("},
            SVM_NAIVE: {" and margin > 0": ""},
        },
        "negative margins are added to the loss",
        "A class that is beaten by more than delta costs nothing, and earns nothing back.",
    ),
    # svm_loss_single
    Mistake(
        "svm-single-worst-class",
        SINGLE,
        {"margins.sum()": "margins.max()"},
        "only the largest margin counts",
        "Every wrong class adds its own term. `np.max` reduces an array; `np.maximum` does not.",
    ),
    Mistake(
        "svm-single-has-loop",
        SINGLE,
        {"margins.sum()": "sum(margin for margin in margins)"},
        "Python visits the classes one at a time",
        "Compute all the margins as one array, and then deal with the true class's entry.",
        named_by="property",
        edge=True,
    ),
    Mistake(
        "svm-single-changes-weights",
        SINGLE,
        {"    scores = ": "    W -= W[:, [y]]\n    scores = "},
        "the function writes into the caller's W",
        "The caller still needs its weights. Work on a new array, not in place.",
        named_by="property",
        edge=True,
    ),
    # The value of all four losses
    *shared(
        "no-penalty",
        alike(LOSSES, {PENALTY: "", PENALTY_GRADIENT: ""}),
        "the loss leaves out the penalty",
        "The loss has two parts: the mean over the examples, and the penalty on W.",
    ),
    *shared(
        "half-penalty",
        alike(LOSSES, {PENALTY: " + 0.5 * reg * np.sum(W**2)", PENALTY_GRADIENT: " + reg * W"}),
        "the penalty in the loss is halved",
        "Some texts put 1/2 before the penalty. This course does not.",
    ),
    *shared(
        "penalty-averaged",
        alike(LOSSES, {PENALTY: f"{PENALTY} / N", PENALTY_GRADIENT: f"{PENALTY_GRADIENT} / N"}),
        "the penalty is divided by the number of examples",
        "Only the data loss is a mean. The penalty is added afterwards.",
    ),
    *shared(
        "loss-summed",
        alike(LOSSES, {f" / N{PENALTY}": PENALTY, f" / N{PENALTY_GRADIENT}": PENALTY_GRADIENT}),
        "the data loss is summed over the examples, not averaged",
        "A mean keeps the balance with the penalty the same for any size of batch.",
    ),
    # The gradient of all four losses
    *shared(
        "gradient-no-penalty",
        alike(LOSSES, {PENALTY_GRADIENT: ""}),
        "the gradient leaves out the penalty",
        "The penalty depends on W too, so it has a part in dW.",
    ),
    *shared(
        "gradient-half-penalty",
        alike(LOSSES, {PENALTY_GRADIENT: " + reg * W"}),
        "the penalty's gradient lacks its factor of 2",
        "Differentiate the square of one weight. The penalty has no 1/2 to cancel anything.",
    ),
    *shared(
        "gradient-summed",
        alike(LOSSES, {f" / N{PENALTY_GRADIENT}": PENALTY_GRADIENT}),
        "the data part of the gradient is summed over the examples, not averaged",
        "Whatever scales the loss scales its gradient too.",
    ),
    *shared(
        "changes-weights",
        alike(LOSSES, {"    return ": "    W *= 2 * reg\n    return ", PENALTY_GRADIENT: " + W"}),
        "the function writes into the caller's W",
        "Giving an array a second name does not copy it. Build the gradient in a new array.",
        named_by="property",
        edge=True,
    ),
    *shared(
        "has-loop",
        alike(
            (SVM_VECTORIZED, SOFTMAX_VECTORIZED),
            {"X.T @ dscores": "sum(np.outer(x, row) for x, row in zip(X, dscores))"},
        ),
        "Python visits the examples one at a time",
        "Put the gradient of every score in one (N, C) array. A matrix product then gives dW.",
        named_by="property",
        edge=True,
    ),
    # The hinge gradient
    *shared(
        "gradient-no-true-class",
        {SVM_NAIVE: {"dW[:, label] -= x": "pass"}, SVM_VECTORIZED: {TRUE_CLASS: "0"}},
        "the true class's column gets no gradient from its example",
        "Each margin holds two scores, so it has a gradient in two columns of W.",
    ),
    *shared(
        "gradient-true-class-once",
        {
            SVM_NAIVE: {
                "        scores = x @ W": "        scores, once = x @ W, iter([x])",
                "dW[:, label] -= x": "dW[:, label] -= next(once, 0)",
            },
            SVM_VECTORIZED: {TRUE_CLASS: "-dscores.max(axis=1)"},
        },
        "the true class's column is lowered once for an example, however many margins it violates",
        "The true class's score appears in every violated margin, and each has its own gradient.",
    ),
    *shared(
        "gradient-reversed",
        {
            SVM_NAIVE: {"dW / N": "-dW / N"},
            SVM_VECTORIZED: {"X.T @ dscores": "-X.T @ dscores"},
        },
        "the data part of the gradient has the wrong sign",
        "The gradient points to where the loss grows. The update rule supplies the minus sign.",
    ),
    Mistake(
        "svm-naive-gradient-overwritten",
        SVM_NAIVE,
        {"dW[:, j] += x": "dW[:, j] = x", "dW[:, label] -= x": "dW[:, label] = -x"},
        "each violated margin overwrites its columns of the gradient",
        "Many margins touch the same column of W, and their gradients add up.",
    ),
    Mistake(
        "svm-vectorized-gradient-all-margins",
        SVM_VECTORIZED,
        {"(margins > 0)": "(np.arange(W.shape[1]) != y[:, None])"},
        "every wrong class has a gradient, even where its margin is met",
        "The hinge is flat where a margin is met. After the maximum, nothing is below zero: "
        "check which entries your mask keeps.",
    ),
    Mistake(
        "svm-vectorized-gradient-by-size",
        SVM_VECTORIZED,
        {"(margins > 0)": "margins"},
        "each violated margin is weighted by its size",
        "The hinge has the same slope wherever it is above zero.",
    ),
    Mistake(
        "svm-vectorized-gradient-boolean",
        SVM_VECTORIZED,
        {"(margins > 0).astype(float)": "margins > 0"},
        "the true class's entry in the gradient of the scores is 1 where it should be negative",
        "A boolean array stores any number but zero as True. Look at the dtype of your mask.",
    ),
    # Softmax
    *shared(
        "no-shift",
        {SOFTMAX_NAIVE: {SHIFT: "scores"}, SOFTMAX_VECTORIZED: {ROW_SHIFT: "scores"}},
        "scores near 1000 overflow on the way to the loss",
        "exp(1000) is too large for a float. Adding one number to all of an example's scores "
        "changes no probability, so choose one that makes them small.",
        named_by="property",
        edge=True,
    ),
    *shared(
        "sign-reversed",
        {
            SOFTMAX_NAIVE: {"total -= ": "total += "},
            SOFTMAX_VECTORIZED: {"-log_probs[rows, y]": "log_probs[rows, y]"},
        },
        "the data loss lacks its minus sign",
        "The log of a probability is never positive, and a loss should never be negative.",
    ),
    *shared(
        "gradient-no-true-class",
        {
            SOFTMAX_NAIVE: {"dW[:, label] -= x": "pass"},
            SOFTMAX_VECTORIZED: {"dscores[rows, y] -= 1": "pass"},
        },
        "the gradient treats the true class like all the others",
        "The true class's score appears twice in the loss: in the sum, and by itself.",
    ),
    Mistake(
        "softmax-vectorized-shift-by-column",
        SOFTMAX_VECTORIZED,
        {"scores.max(axis=1, keepdims=True)": "scores.max(axis=0)"},
        "each class's highest score is subtracted, not each example's",
        "A shift is harmless only if it is the same for all the scores of one example.",
    ),
    Mistake(
        "softmax-vectorized-sum-by-column",
        SOFTMAX_VECTORIZED,
        {".sum(axis=1, keepdims=True)": ".sum(axis=0)"},
        "the probabilities are normalised over the examples, not over the classes",
        "Rows are examples here. Each row of probabilities should sum to 1.",
    ),
    Mistake(
        "softmax-vectorized-sum-of-all",
        SOFTMAX_VECTORIZED,
        {".sum(axis=1, keepdims=True)": ".sum()"},
        "the probabilities are normalised over the whole batch",
        "A sum with no axis gives one number. Each row of probabilities should sum to 1.",
    ),
]
