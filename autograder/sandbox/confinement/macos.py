"""Confinement on macOS, where each worker is a fresh interpreter under `sandbox-exec`."""

import json
import sys
from pathlib import Path

from autograder.files import ENGINE

_SYSTEM = ["/System", "/usr/lib", "/private/var/db/dyld", "/opt/homebrew/Cellar", "/dev/urandom"]


def command_prefix(libraries: list[str], scratch: Path) -> list[str]:
    def below(*paths: str | Path) -> str:
        quoted = (json.dumps(str(Path(path).resolve()), ensure_ascii=False) for path in paths)
        return " ".join(f"(subpath {path})" for path in quoted)

    python = below(sys.base_prefix, sys.executable, Path(sys.prefix, "pyvenv.cfg"), *libraries)
    profile = f"""
        (version 1)
        (deny default)
        (allow sysctl-read file-read-metadata)
        (allow process-exec {python})
        (allow file-read* (literal "/") {python} {below(ENGINE, *_SYSTEM)})
        (allow file-read-data (literal {json.dumps(str(ENGINE.parent), ensure_ascii=False)}))
        (allow file-read* file-write* {below(scratch, "/dev/null")})
        (deny file-read-data {below(Path(sys.base_prefix, "share", "cv-autograder"))})
    """
    return ["sandbox-exec", "-p", profile]
