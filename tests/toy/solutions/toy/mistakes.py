from autograder.key.edits import Mistake

MISTAKES = [
    Mistake("triples", "double", {"2 * x": "3 * x"}, "it triples", "Count again."),
    Mistake("averages", "total", {"np.sum": "np.mean"}, "it takes the mean", "Do not divide."),
    Mistake("single", "double_total", {"double(x)": "x"}, "it does not double", "Double it."),
    Mistake("farthest", "classify", {"argmin": "argmax"}, "it takes the farthest", "Nearest."),
]
