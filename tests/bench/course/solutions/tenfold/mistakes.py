"""At least one known mistake for each function."""

from autograder.key.edits import Mistake

MISTAKES = [
    Mistake(
        "l2-no-root",
        "l2_distances",
        {"np.sqrt(np.maximum(squared, 0))": "np.maximum(squared, 0)"},
        "the square root is left out",
        "A sum of squares is the square of a distance.",
    ),
    Mistake(
        "vote-farthest",
        "predict_labels",
        {"np.argsort(dists, axis=1)": "np.argsort(-dists, axis=1)"},
        "the farthest examples vote",
        "The nearest have the smallest distances.",
    ),
    Mistake(
        "svm-true-class",
        "svm_loss",
        {"margins[rows, y] = 0": "pass"},
        "the true class has a margin too",
        "Sum over the wrong classes only.",
    ),
    Mistake(
        "softmax-no-minus",
        "softmax_loss",
        {"loss = -log_probs": "loss = log_probs"},
        "the data loss lacks its minus sign",
        "The log of a probability is never positive.",
    ),
    Mistake(
        "softmax-half-penalty",
        "softmax_loss",
        {"2 * reg * W": "reg * W"},
        "the penalty's gradient lacks its factor 2",
        "Differentiate reg * w**2.",
    ),
    Mistake(
        "affine-no-bias",
        "affine_forward",
        {"@ w + b": "@ w"},
        "the bias is left out",
        "Add b to every row.",
    ),
    Mistake(
        "affine-mean-db",
        "affine_backward",
        {"dout.sum(axis=0)": "dout.mean(axis=0)"},
        "db is a mean over the batch",
        "Every example adds its share to db.",
    ),
    Mistake(
        "conv-flipped",
        "conv_forward",
        {"window, w)": "window, w[:, :, ::-1, ::-1])"},
        "the filters are flipped",
        "This layer is a cross-correlation.",
    ),
    Mistake(
        "conv-overwrites-dx",
        "conv_backward",
        {"dpadded[window] +=": "dpadded[window] ="},
        "each window overwrites dx",
        "Windows overlap, so their gradients add.",
    ),
    Mistake(
        "pool-mean",
        "max_pool_forward",
        {".max(axis=(2, 3))": ".mean(axis=(2, 3))"},
        "each window is averaged",
        "Take the largest value.",
    ),
    Mistake(
        "pool-no-mask",
        "max_pool_backward",
        {"winners * dout": "dout"},
        "the whole window gets the gradient",
        "Only the largest value affects the output.",
    ),
]
