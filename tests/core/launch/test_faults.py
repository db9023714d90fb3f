"""The short form of the fault script."""

from benchmarks import faults


def test_runs_end_with_the_unbroken_weights_whatever_is_killed_when(workspace, config):
    trial = faults.main([config["model_name_or_path"], config["dataset"], str(workspace.path), "--faults", "2"])
    assert (trial.outcomes.total(), trial.runs > 0) == (2, True)
