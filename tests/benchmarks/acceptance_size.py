"""The time and memory of `overread accept` on many labelled studies.

python tests/benchmarks/acceptance_size.py [STUDIES] [FINDINGS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))


def prepare(folder, studies, findings):
    import numpy as np
    import pandas as pd

    from overread.domain.columns import Coded
    from overread.domain.results import Results
    from support.deployed import stock_tool

    generator = np.random.default_rng(0)
    accessions = [f"A{number:08}" for number in range(studies)]
    names = [f"Finding {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"[:findings]]
    truth = generator.random((findings, studies)) < 0.1
    scores = 1 / (1 + np.exp(2 - 2.5 * truth - generator.normal(size=truth.shape)))
    results = Results.build(
        accession=Coded(np.tile(np.arange(studies), findings), accessions),
        finding=Coded(np.repeat(np.arange(findings), studies), names),
        score=scores.ravel(),
        flag=scores.ravel() >= 0.35,
        scanner=Coded(np.tile(generator.integers(4, size=studies), findings), list("1234")),
    )
    stock_tool(folder / "workspace", "tool", results)
    table = {
        "accession": accessions,
        "patient_id": generator.integers(studies, size=studies),
        "sex": generator.choice(["F", "M"], studies),
        "age": generator.integers(1, 95, studies),
        **dict(zip(names, truth.astype(int), strict=True)),
    }
    pd.DataFrame(table).to_csv(folder / "labels.csv", index=False)


def main(studies=300_000, findings=1):
    with tempfile.TemporaryDirectory() as name:
        # In another process, since a child's peak memory starts from its parent's.
        maker = get_context("spawn").Process(target=prepare, args=(Path(name), studies, findings))
        maker.start()
        maker.join()
        command = [str(Path(sys.executable).with_name("overread")), "accept", "--tool", "tool"]
        command += ["--labels", f"{name}/labels.csv", "--workspace", f"{name}/workspace", "--json"]
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            answer = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - began
    print(
        f"{answer['labels']['studies']:,} studies x {findings}: {seconds:.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
