"""`--device`. torch is asked in another process, so that it stays out of this one."""

import subprocess
import sys

from autograder.errors import UserError

_LIST_DEVICES = (
    "import torch; "
    "print('cuda' * torch.cuda.is_available(), 'mps' * torch.backends.mps.is_available())"
)


def resolve_device(wanted: str) -> str:
    if wanted == "cpu":
        return wanted
    asked = subprocess.run([sys.executable, "-c", _LIST_DEVICES], capture_output=True, text=True)
    present = [*asked.stdout.split(), "cpu"]
    if wanted == "auto":
        return present[0]
    if wanted not in present:
        reason = "torch is not installed" if asked.returncode else "torch finds no such device"
        raise UserError(
            f"--device {wanted} cannot be used here: {reason}. Use --device cpu or auto."
        )
    return wanted
