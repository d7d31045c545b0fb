import os


def share_the_processor() -> None:
    """Call before torch or llama.cpp is imported.

    Their idle OpenMP threads spin for milliseconds, which is many times slower when another
    program wants the cores. Not spinning at all is slower on an idle machine.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "20000")
    os.environ.setdefault("KMP_BLOCKTIME", "1")
