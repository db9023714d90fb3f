"""The private names of DeepSpeed that we use."""


def skip_shared_memory_op() -> None:
    """Keep DeepSpeed on a CPU from compiling its all-reduce over shared memory, which only its inference calls.

    A run that is killed in that build leaves torch's lock file behind, and every later run would wait for it for ever.
    """
    import deepspeed.ops

    deepspeed.ops.__compatible_ops__ = {}
