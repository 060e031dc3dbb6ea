"""Known mistakes in the SGD assignment."""

from autograder.key.edits import Mistake

RULES = {"sgd": "sgd", "momentum": "sgd_momentum", "rmsprop": "rmsprop", "adam": "adam"}
STATEFUL = {"momentum": ["velocity"], "rmsprop": ["square"], "adam": ["mean", "square"]}

DIFFERENCE = "(f(x + step) - f(x - step)) / (2 * h)"
RATE = 'config["learning_rate"]'
CORRECTIONS = "    mean_hat = "
ORDER = "rng.permutation(num_examples)"
STARTS = "range(0, num_examples, batch_size)"
BATCHES = "minibatches(len(X), batch_size, rng)"
UPDATE = "W, config = update(W, dW, config)"
DECAY = f"{RATE} *= lr_decay"
EPOCHS = "for _ in range(epochs):"
IS_WRONG = "label * (w @ x + b) <= 0"

NOT_SHUFFLED = (
    "the examples come in their stored order",
    "Stored data is often sorted by class. Shuffle with rng, and check that you use the result: "
    "`shuffle` works in place, and `permutation` does not.",
)
OTHER_RANDOMNESS = (
    "the shuffle depends on something other than rng",
    "`np.random`, `random` and a new generator all ignore the caller's seed. Draw from rng.",
)
DROPS_LAST = (
    "the examples left over after the last full batch are dropped",
    "They make one more batch, which is shorter than the others.",
)


def state_in_global(name: str, key: str) -> dict[str, str]:
    """Edits that keep one entry of the state outside config, and clear it for each new config."""
    return {
        f'config.get("{key}", 0.0)': f'({name}.kept if "{key}" in config else 0.0)',
        "    return w": f"    {name}.kept = {key}\n    return w",
    }


MISTAKES = [
    # numeric_gradient
    Mistake(
        "numeric-one-sided",
        "numeric_gradient",
        {DIFFERENCE: "(f(x + step) - f(x)) / h"},
        "the difference is taken to one side only",
        "A centred difference compares a step up with a step down, and is far more accurate.",
    ),
    Mistake(
        "numeric-steps-back-to-start",
        "numeric_gradient",
        {"f(x - step)": "f(x)"},
        "the second value of f is taken at x, not at a step below it",
        "After a step up in place, one step down only returns to the start.",
    ),
    Mistake(
        "numeric-divides-by-h",
        "numeric_gradient",
        {"/ (2 * h)": "/ h"},
        "the centred difference is divided by h alone",
        "A slope is the rise over the run. How far apart are your two points?",
    ),
    Mistake(
        "numeric-times-h",
        "numeric_gradient",
        {"/ (2 * h)": "/ 2 * h"},
        "the difference is halved and then multiplied by h",
        "Division and multiplication are done from left to right. Check your brackets.",
    ),
    Mistake(
        "numeric-ignores-h",
        "numeric_gradient",
        {"    gradient = ": "    h = 1e-5\n    gradient = "},
        "a tiny fixed step is used, whatever h is",
        "The caller chooses the step.",
    ),
    Mistake(
        "numeric-whole-rows",
        "numeric_gradient",
        {"np.ndindex(x.shape)": "range(len(x))"},
        "a whole slice along the first axis is moved at once",
        "A partial derivative moves one element. x may have any number of axes.",
    ),
    Mistake(
        "numeric-flat-only",
        "numeric_gradient",
        {"return gradient": "return gradient.ravel()"},
        "the code works only when x has one axis",
        "x may have any shape. Both the argument of f and the result have that shape.",
        named_by="cases",
    ),
    Mistake(
        "numeric-never-restores",
        "numeric_gradient",
        {DIFFERENCE: f"{DIFFERENCE}\n        x -= step"},
        "each element is left a step below its value while the next ones are measured",
        "Every partial derivative is taken at the same point. Put each element back.",
    ),
    Mistake(
        "numeric-leaves-x-moved",
        "numeric_gradient",
        {"    return gradient": "    x -= step\n    return gradient"},
        "x does not end as it began",
        "If you move an element in place, put it back: the last one too.",
        named_by="property",
        edge=True,
    ),
    # All update rules
    *(
        Mistake(
            f"{short}-uphill",
            name,
            {"return w + ": "return w - "}
            if short == "momentum"
            else {"return w - ": "return w + "},
            "the step goes uphill",
            "The gradient points to where the loss grows. Count the minus signs between dw and w.",
        )
        for short, name in RULES.items()
    ),
    *(
        Mistake(
            f"{short}-changes-dw",
            name,
            {"    return w": f"    given, dw = dw, dw.copy()\n    given *= -{RATE}\n    return w"},
            "the rule writes into the caller's dw",
            "`*=` on dw changes the caller's array, and so does `*=` on another name for it.",
            named_by="property",
            edge=True,
        )
        for short, name in RULES.items()
    ),
    *(
        Mistake(
            f"{short}-forgets-state",
            RULES[short],
            {f'config.get("{key}", 0.0)': "0.0" for key in keys},
            "nothing is remembered of the earlier gradients",
            "What one step computes must be stored in the config that it returns, and read from "
            "there by the next.",
        )
        for short, keys in STATEFUL.items()
    ),
    *(
        Mistake(
            f"{short}-shares-state",
            RULES[short],
            state_in_global(RULES[short], keys[0]),
            "updating one parameter changes the steps of another",
            "A global or a default argument is shared by all parameters. Keep state in config.",
            named_by="property",
        )
        for short, keys in STATEFUL.items()
    ),
    # sgd
    Mistake(
        "sgd-no-rate",
        "sgd",
        {f"{RATE} * dw": "dw"},
        "the step is not scaled by the learning rate",
        "The gradient gives the direction. The learning rate in config says how far to go.",
    ),
    # sgd_momentum
    Mistake(
        "momentum-rate-outside",
        "sgd_momentum",
        {f"{RATE} * dw": "dw", "w + velocity": f"w + {RATE} * velocity"},
        "the learning rate scales the whole velocity, not just the new gradient",
        "The two forms agree only while the rate is constant. Follow the docstring's.",
    ),
    Mistake(
        "momentum-averages",
        "sgd_momentum",
        {f"{RATE} * dw": f'(1 - config["momentum"]) * {RATE} * dw'},
        "the new gradient is weighted by 1 - momentum",
        "That makes a moving average, as in Adam. This velocity takes the whole of each step.",
    ),
    Mistake(
        "momentum-old-velocity",
        "sgd_momentum",
        {"w + velocity": 'w + config.get("velocity", 0.0)'},
        "w moves by the velocity of the step before",
        "Update the velocity first, so that this gradient already acts in this step.",
    ),
    Mistake(
        "momentum-fixed",
        "sgd_momentum",
        {'config["momentum"]': "0.9"},
        "the momentum is always 0.9",
        "Read it from config. A default must not replace a value that is there, even a zero.",
    ),
    # rmsprop
    Mistake(
        "rmsprop-weights-swapped",
        "rmsprop",
        {'config["decay_rate"]': '1 - config["decay_rate"]'},
        "decay_rate weights the new squared gradient, not the old average",
        "A decay_rate near 1 means a long memory.",
    ),
    Mistake(
        "rmsprop-full-square",
        "rmsprop",
        {"(1 - decay) * dw**2": "dw**2"},
        "the new squared gradient is added at full weight",
        "In a moving average, the weights of the old and the new sum to 1.",
    ),
    Mistake(
        "rmsprop-no-root",
        "rmsprop",
        {"np.sqrt(square)": "square"},
        "the step is divided by the mean square, not by its root",
        "The divisor should have the units of a gradient: it is the R of RMS.",
    ),
    Mistake(
        "rmsprop-no-epsilon",
        "rmsprop",
        {"(np.sqrt(square) + epsilon)": "np.sqrt(square)"},
        "epsilon is left out",
        "Without it, a gradient that has always been zero is divided by zero.",
    ),
    Mistake(
        "rmsprop-epsilon-after-division",
        "rmsprop",
        {"(np.sqrt(square) + epsilon)": "np.sqrt(square) + epsilon"},
        "epsilon is added to the step, not to the divisor",
        "It is there to keep the divisor from zero. Check your brackets.",
    ),
    # adam. A beta of 0 turns its correction off in every permitted form, the folded ones too.
    Mistake(
        "adam-no-bias-correction",
        "adam",
        {CORRECTIONS: f"    beta1 = beta2 = 0\n{CORRECTIONS}"},
        "neither average is corrected for its bias",
        "Both averages start at zero, and so are too small in the first steps. "
        "The step must use the corrected ones.",
    ),
    Mistake(
        "adam-mean-uncorrected",
        "adam",
        {CORRECTIONS: f"    beta1 = 0\n{CORRECTIONS}"},
        "the average of the gradients is not corrected for its bias",
        "Both averages start at zero, so each needs a correction, with its own beta.",
    ),
    Mistake(
        "adam-square-uncorrected",
        "adam",
        {CORRECTIONS: f"    beta2 = 0\n{CORRECTIONS}"},
        "the average of the squared gradients is not corrected for its bias",
        "Both averages start at zero, so each needs a correction, with its own beta.",
    ),
    Mistake(
        "adam-always-first-step",
        "adam",
        {'config.get("t", 0) + 1': "1"},
        "the bias corrections of the first step are used at every step",
        "The corrections fade as the betas are raised to the power t. "
        "Check that t grows, and is kept in config.",
    ),
    Mistake(
        "adam-counts-from-two",
        "adam",
        {'config.get("t", 0)': 'config.get("t", 1)'},
        "the first step is counted as t = 2",
        "The count starts at zero, and goes up once before it is first used.",
    ),
    Mistake(
        "adam-counts-from-zero",
        "adam",
        {'config.get("t", 0)': 'config.get("t", -1)'},
        "the very first step comes out as NaN or infinity",
        "Look for a division by zero, such as a bias correction at t = 0.",
        named_by="property",
    ),
    Mistake(
        "adam-stores-corrected",
        "adam",
        {'"mean": mean, "square": square': '"mean": mean_hat, "square": square_hat'},
        "the corrected averages are carried on to the next step",
        "They are then corrected again and again. Store the plain averages.",
    ),
    Mistake(
        "adam-no-root",
        "adam",
        {"np.sqrt(square_hat)": "square_hat"},
        "the step is divided by the mean square, not by its root",
        "The divisor should have the units of a gradient.",
    ),
    Mistake(
        "adam-fixed-betas",
        "adam",
        {'config["beta1"], config["beta2"]': "0.9, 0.999"},
        "the betas are always 0.9 and 0.999",
        "Read them from config. A default must not replace a value that is there.",
    ),
    # minibatches
    Mistake(
        "minibatches-drops-last",
        "minibatches",
        {STARTS: "range(0, num_examples - batch_size + 1, batch_size)"},
        *DROPS_LAST,
    ),
    Mistake(
        "minibatches-empty-last",
        "minibatches",
        {STARTS: "range(0, num_examples + 1, batch_size)"},
        "an empty batch is handed out",
        "Count your batches when batch_size divides num_examples exactly.",
        named_by="property",
    ),
    Mistake(
        "minibatches-even-sizes",
        "minibatches",
        {
            f"[order[start : start + batch_size] for start in {STARTS}]": (
                "np.array_split(order, -(-num_examples // batch_size))"
            )
        },
        "the batches are not cut to batch_size",
        "Every batch but the last is full. `np.array_split` with a count evens the sizes out.",
        named_by="property",
    ),
    Mistake(
        "minibatches-with-replacement",
        "minibatches",
        {ORDER: "rng.choice(num_examples, num_examples)"},
        "some examples are missing from the epoch, and other indices take their place",
        "Independent draws repeat some examples and miss others. Shuffle once, and then cut.",
        named_by="property",
    ),
    Mistake(
        "minibatches-not-shuffled",
        "minibatches",
        {ORDER: "np.arange(num_examples)"},
        *NOT_SHUFFLED,
        named_by="property",
    ),
    Mistake(
        "minibatches-same-groups",
        "minibatches",
        {ORDER: "np.random.default_rng(0).permutation(num_examples)"},
        "every call groups the same examples together",
        "Shuffle the examples with rng before you cut them. A fixed seed repeats itself, "
        "and shuffling whole batches leaves each as it was.",
        named_by="property",
    ),
    Mistake(
        "minibatches-ignores-rng",
        "minibatches",
        {ORDER: "np.random.permutation(num_examples)"},
        *OTHER_RANDOMNESS,
        named_by="property",
    ),
    # train
    Mistake(
        "train-drops-weights",
        "train",
        {UPDATE: "_, config = update(W.copy(), dW, config)"},
        "a step does not start from the weights that update last returned",
        "An update rule need not work in place. Carry on with the W that it returns.",
        named_by="property",
    ),
    Mistake(
        "train-drops-config",
        "train",
        {UPDATE: "W, _ = update(W, dW, config)"},
        "the config that update returns does not reach its next call",
        "That config holds the rule's state, such as a velocity, and it may be a new dict.",
        named_by="property",
    ),
    Mistake(
        "train-labels-out-of-step",
        "train",
        {"y[rows]": "y[: len(rows)]"},
        "the labels of a batch do not belong to its rows",
        "Examples and labels must be shuffled and cut by the same indices.",
        named_by="property",
    ),
    Mistake(
        "train-one-batch-an-epoch",
        "train",
        {BATCHES: f"list({BATCHES})[:1]"},
        "there is only one update in each epoch",
        "An epoch is a pass over all the data, with an update after every batch.",
    ),
    Mistake(
        "train-drops-last",
        "train",
        {BATCHES: f"list({BATCHES})[: len(X) // batch_size]"},
        *DROPS_LAST,
    ),
    Mistake(
        "train-one-epoch",
        "train",
        {EPOCHS: "for _ in range(1):"},
        "only one epoch's updates are made, however many epochs are asked for",
        "Look at the indentation of your `return`, and for a generator that is already used up.",
    ),
    Mistake(
        "train-loss-per-epoch",
        "train",
        {"            losses.append": "        losses.append"},
        "a result has the wrong shape, or the code breaks, just when an epoch has several batches",
        "losses holds one number for each batch, not one for each epoch.",
        named_by="cases",
    ),
    Mistake(
        "train-not-shuffled",
        "train",
        {BATCHES: "np.split(np.arange(len(X)), range(batch_size, len(X), batch_size))"},
        *NOT_SHUFFLED,
        named_by="property",
    ),
    Mistake(
        "train-shuffles-once",
        "train",
        {BATCHES: "batches", EPOCHS: f"batches = list({BATCHES})\n    {EPOCHS}"},
        "every epoch groups the same examples together",
        "Draw new batches from rng at the start of each epoch.",
        named_by="property",
    ),
    Mistake(
        "train-ignores-rng",
        "train",
        {"batch_size, rng)": "batch_size, np.random.default_rng())"},
        *OTHER_RANDOMNESS,
        named_by="property",
    ),
    Mistake(
        "train-no-decay",
        "train",
        {DECAY: "pass"},
        "update sees the same learning rate in every epoch",
        "The rule reads its rate from the config that it is given, so the decay must go there.",
    ),
    Mistake(
        "train-decays-each-batch",
        "train",
        {DECAY: f"    {DECAY}"},
        "the learning rate decays after every batch",
        "It decays once an epoch. Check which loop that line is in.",
    ),
    Mistake(
        "train-decays-first",
        "train",
        {DECAY: "pass", EPOCHS: f"{EPOCHS}\n        {DECAY}"},
        "the learning rate decays before each epoch, the first included",
        "The first epoch uses the rate as it was given.",
    ),
    Mistake(
        "train-shuffles-in-place",
        "train",
        {
            EPOCHS: f"{EPOCHS}\n        order = rng.permutation(len(X))\n"
            "        X[:], y[:] = X[order], y[order]"
        },
        "train writes into the caller's X",
        "Shuffle indices, and leave the data where it is.",
        named_by="property",
        edge=True,
    ),
    # perceptron
    Mistake(
        "perceptron-strict",
        "perceptron",
        {IS_WRONG: "label * (w @ x + b) < 0"},
        "a row on the boundary causes no update",
        "At the start every row lies exactly on the boundary. That must count as a mistake, "
        "or nothing is ever learned.",
    ),
    Mistake(
        "perceptron-zero-is-positive",
        "perceptron",
        {IS_WRONG: "(1 if w @ x + b >= 0 else -1) != label"},
        "a score of exactly zero counts as right for the label +1",
        "A row on the boundary causes an update, whichever label it has.",
    ),
    Mistake(
        "perceptron-zero-is-negative",
        "perceptron",
        {IS_WRONG: "(1 if w @ x + b > 0 else -1) != label"},
        "a score of exactly zero counts as right for the label -1",
        "A row on the boundary causes an update, whichever label it has.",
    ),
    Mistake(
        "perceptron-no-bias",
        "perceptron",
        {"b += label": "pass"},
        "the bias is never updated",
        "Without a bias the boundary must pass through the origin. It learns along with w.",
    ),
    Mistake(
        "perceptron-bias-outside-product",
        "perceptron",
        {IS_WRONG: "label * (w @ x) + b <= 0"},
        "the test multiplies the label by w @ x only, and then adds the bias",
        "The bias is part of the score, and the label multiplies the whole score.",
    ),
    Mistake(
        "perceptron-one-epoch",
        "perceptron",
        {EPOCHS: "for _ in range(1):"},
        "the result is that of a single pass, however many epochs are asked for",
        "w and b carry over from each epoch to the next. Check what is inside that loop.",
    ),
    Mistake(
        "perceptron-all-rows-at-once",
        "perceptron",
        {
            EPOCHS: f"{EPOCHS}\n        old_w, old_b = w.copy(), b",
            IS_WRONG: "label * (old_w @ x + old_b) <= 0",
        },
        "all the rows of an epoch are judged by the weights from its start",
        "Each update acts at once, so the next row meets the new weights.",
    ),
    Mistake(
        "perceptron-changes-examples",
        "perceptron",
        {
            EPOCHS: f"X *= y[:, None]\n    {EPOCHS}",
            IS_WRONG: "w @ x + label * b <= 0",
            "w += label * x": "w += x",
        },
        "the function writes into the caller's X",
        "A row of X is a view, so a change to it is a change to X. Work on new arrays.",
        named_by="property",
        edge=True,
    ),
]
