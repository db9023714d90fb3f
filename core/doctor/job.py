"""The doctor's job: have the examiner run each check, and store the summary after each one."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from core.config.doctor_options import CHECK_NAMES
from core.doctor.bench import Bench
from core.doctor.checks import CHECKS
from core.doctor.examiner import Examiner
from core.doctor.redaction import redact
from core.doctor.start import options_of, scratch_of
from core.doctor.summary import Summary, describe_machine
from core.gpus import CPU
from core.launch.job import Job


def run(job: Job) -> None:
    record = job.run.read_record()
    options = options_of(job.run)
    names = [name for name in CHECK_NAMES if not options.checks or name in options.checks]
    gpus = tuple(device for device in record.devices or () if device != CPU)
    bench = Bench(scratch_of(job.run), gpus, options.use_cpu)
    places = {Path(record.workspace): "workspace", bench.folder: "scratch"}
    summary = Summary(describe_machine(), pending=names.copy())
    job.run.update(summary=summary.as_json())
    with closing(Examiner(bench, job.run.path / "checks_log.txt")) as examiner:
        for done, name in enumerate(names):
            job.phase("examining", done, len(names))
            began = time.monotonic()
            result = examiner.run(CHECKS[name], 60 * options.check_minutes)
            # Only a failure quotes others. Our own words stay whole on a host that is called `gpu`.
            if result.verdict == "failed":
                result = replace(result, detail=redact(result.detail, places), trace=redact(result.trace, places))
            summary.add(name, result, time.monotonic() - began)
            job.run.update(summary=summary.as_json())
            print(f"{result.verdict:8}{name}" + ("" if result.verdict == "ok" else f": {result.detail}"))
