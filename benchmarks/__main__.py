"""Runs the benchmarks in turn, each in a process of its own: `make bench [ARGS="NAME… --quick"]`."""

import compileall
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def main() -> None:
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    runnable = [
        path.stem for path in sorted(HERE.glob("[a-z]*.py")) if "def main(" in path.read_text("utf-8")
    ]
    names = [word for word in sys.argv[1:] if word not in options] or runnable
    if unknown := set(names) - set(runnable):
        sys.exit(f"There is no benchmark {min(unknown)}. Choose from {', '.join(runnable)}.")
    # An installed package has its bytecode, and so have the peers.
    for package in ("agreement", "annotation_site", "studies"):
        compileall.compile_dir(HERE.parent / package, quiet=1)
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=False).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"These did not finish: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
