"""Whole commands with their defaults, timed.

python tests/benchmarks/repair_job.py FOLDER checkpoint   # a repair of the shared checkpoint
python tests/benchmarks/repair_job.py FOLDER volumes      # train, audit and repair in 3-D
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from repair_bench import SHARED

from overread.domain.audit import Estimate
from overread.domain.wording import figure


def overread(folder, *arguments):
    command = [Path(sys.executable).with_name("overread"), *arguments, "--json"]
    command += ["--workspace", folder / "workspace", "--assistant", "none"]
    began = time.monotonic()
    answer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{arguments[0]}: {time.monotonic() - began:.0f} s. {answer.get('headline', '')}")
    return answer


def audit_and_repair(folder):
    subject = ("--model=model", "--data=data")
    guide = overread(folder, "audit", *subject, "--split=val", "--no-probes")["run"]
    record = ("--report", folder / "change.pdf")
    made = overread(folder, "repair", *subject, "--from-audit", guide, "--name=mended", *record)
    print(made["remedy"], made["gate"]["headline"], made["gate"]["summary"], sep="\n")
    for change in made["gate"]["changes"]:
        if change["metric"] == "balanced_accuracy":
            sides = (figure(Estimate(**change[at]), change["metric"]) for at in ("before", "after"))
            print(change["population"], change["split"], change["label"], " to ".join(sides))


def main(folder, kind):
    if kind == "volumes":
        overread(folder, "data", "add", SHARED / "data/volumes", "--name=data")
        network = ("--architecture=resnet10", "--modality=mr", "--epochs=5", "--augment=none")
        overread(folder, "train", "--data=data", "--name=model", *network)
    else:
        pack = SHARED / "data/cxr-pneumonia"
        overread(folder, "data", "add", pack, "--name=data", "--labels", pack / "labels.csv")
        overread(folder, "model", "add", SHARED / "models/pneumonia-resnet18.pth", "--name=model")
    audit_and_repair(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
