"""The script that SageMaker runs: an ordinary run, in the folder that it stores when the job ends."""

import os
import tempfile
from pathlib import Path

from core.config.access import Access
from core.config.yaml_text import read_config
from core.files import write_json
from core.permissions import BY_UMASK, PERMISSIONS_VARIABLE
from core.problems import Failure
from core.runs.workspace import Workspace
from core.scheduler.start import start_training
from core.terminal.follow import StopSignals, follow

CONFIG = "config.yaml"
RUN = "run"
REFUSAL = "refusal.json"


def main(source_dir: Path, model_dir: Path) -> None:
    """Train, and exit with 0 even if the run fails: SageMaker need not store the folder of a job that fails."""
    for name in [name for name in os.environ if name.startswith("ACCELERATE_")]:
        del os.environ[name]  # They are for a script that is itself the worker.
    os.environ[PERMISSIONS_VARIABLE] = BY_UMASK  # SageMaker's own agent packs the folder.
    values = read_config(source_dir / CONFIG) | {"output_dir": str(model_dir / RUN)}
    with StopSignals() as signals:
        try:
            run = start_training(Workspace(Path(tempfile.mkdtemp())), values, Access((source_dir,)))
        except Failure as failure:
            print(failure)
            write_json(model_dir / REFUSAL, {"error": failure.problems[0].as_json(), "exit_code": failure.exit_code})
        else:
            follow(run, signals, echo=True, quiet=True)


if __name__ == "__main__":
    main(Path(__file__).absolute().parent, Path(os.environ["SM_MODEL_DIR"]))
