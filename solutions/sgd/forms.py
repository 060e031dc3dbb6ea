"""Other placings of epsilon. They give other numbers, and are right too."""

from autograder.key.edits import Form

ADAM_STEP = "mean_hat / (np.sqrt(square_hat) + epsilon)"
FOLDED = "np.sqrt(1 - beta2**t) * mean_hat"

FORMS = [
    Form("rmsprop-inside", "rmsprop", {"(np.sqrt(square) + epsilon)": "np.sqrt(square + epsilon)"}),
    Form("adam-inside", "adam", {ADAM_STEP: "mean_hat / np.sqrt(square_hat + epsilon)"}),
    Form("adam-folded", "adam", {ADAM_STEP: f"{FOLDED} / (np.sqrt(square) + epsilon)"}),
    Form("adam-folded-inside", "adam", {ADAM_STEP: f"{FOLDED} / np.sqrt(square + epsilon)"}),
]
