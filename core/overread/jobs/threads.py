import os


def share_the_processor() -> None:
    """Call before torch or llama.cpp is imported.

    By default their idle OpenMP threads spin, which is many times slower when another program
    wants the cores.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
