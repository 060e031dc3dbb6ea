import sys

# In a handout this folder is first on the path, where a student's `random.py` would hide Python's.
sys.path.append(sys.path.pop(0))

try:
    from autograder.cli import main

    main()
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install what is needed: python -m pip install -r requirements.txt")
