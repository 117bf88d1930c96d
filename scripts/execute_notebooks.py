"""`python -m scripts.execute_notebooks [NN...]` rebuilds each .ipynb from its .py, with outputs."""

import sys

import jupytext

from hashtag_lib.study.catalogue import HOME, Notebook
from hashtag_lib.study.execution import Task
from hashtag_lib.study.workers import execute_all


def holds_a_newer_edit(paired, script):
    def cells(path):
        return [(cell.cell_type, cell.source) for cell in jupytext.read(path).cells]

    newer = paired.exists() and paired.stat().st_mtime > script.stat().st_mtime
    return newer and cells(paired) != cells(script)


def rebuild(scripts):
    """What went wrong, in a line for each notebook that was left as it is."""
    troubles = []
    saved = [script.stat().st_mtime for script in scripts]
    for at, outcome in execute_all([Task(Notebook.read(script), {}, {}) for script in scripts]):
        script = scripts[at]
        paired = script.with_suffix(".ipynb")
        if holds_a_newer_edit(paired, script):
            troubles.append(
                f"{paired.name} holds a newer edit than {script.name}. Keep it with "
                f"`jupytext --sync {paired}`, or give it up with `touch {script}`."
            )
        elif script.stat().st_mtime != saved[at]:
            troubles.append(f"{script.name} was saved while it ran. Run it again.")
        elif outcome.status != "done":
            troubles.append(f"{script.name} {outcome.status}: {outcome.message}")
        else:
            paired.write_bytes(outcome.files[f"notebooks/{paired.name}"])
            script.touch()  # Jupytext refuses to open a notebook that is newer than its script
            print(paired.name, "done")
    return troubles


if __name__ == "__main__":
    numbers = sys.argv[1:]
    found = sorted(HOME.glob("notebooks/[0-9][0-9]_*.py"), reverse=True)
    troubles = rebuild([path for path in found if not numbers or path.name[:2] in numbers])
    sys.exit("\n".join(troubles) or None)
