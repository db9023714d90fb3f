"""What is added to vLLM's worker, which runs in a process of its own, through `worker_extension_cls`."""

import multiprocessing
import os
import threading


class ExitsWithParent:
    def exit_with_parent(self) -> None:
        """vLLM ends its process only at our orderly exit. After a signal, that would live on and hold the GPU."""

        def watch() -> None:
            if parent := multiprocessing.parent_process():
                parent.join()
                os._exit(0)

        threading.Thread(target=watch, daemon=True).start()
