"""Step one model's generator on a thread of its own, for as long as any request has a row in it."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from core.inference.completion_row import Row
from core.inference.generation import Completion
from core.inference.local_generator import LocalGenerator
from core.serve.admission import Places


class ModelThread:
    def __init__(self, generator: LocalGenerator) -> None:
        self.generator = generator
        self.places = Places()
        self._thread = ThreadPoolExecutor(1)
        self._results: dict[Row, Future[Completion]] = {}
        self._lock = threading.Lock()

    def start(self, rows: Sequence[Row]) -> list[Future[Completion]]:
        """The rows join the batch at its next step. The result of one that is dropped is cancelled."""
        results = [Future[Completion]() for _ in rows]
        with self._lock:
            self.generator.add(rows)
            self._results.update(zip(rows, results, strict=True))
        self._thread.submit(self._run)
        return results

    def _run(self) -> None:
        try:
            while self._results:
                for row in self.generator.step():
                    self._report(row)
        except Exception as error:  # It is no one row's, so all must be told, or their clients would wait for ever.
            with self._lock:
                results, self._results = self._results, {}
            for row, result in results.items():
                row.drop()
                result.set_exception(error)

    def _report(self, row: Row) -> None:
        with self._lock:
            result = self._results.pop(row, None)
        if not result:  # It has been told of an earlier error.
            return
        if row.is_dropped:
            result.cancel()
            return
        try:
            result.set_result(row.completion())
        except Exception as error:
            result.set_exception(error)
