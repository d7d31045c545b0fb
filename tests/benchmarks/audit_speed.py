"""The whole audit command against forward loops, and how it grows. Run it on an idle computer.

python tests/benchmarks/audit_speed.py loops     scores a second, side by side
python tests/benchmarks/audit_speed.py scale     time and memory on 2,048 px DICOM (Linux)
python tests/benchmarks/audit_speed.py resume    an audit that is killed, and run again
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import harmonic_mean

import onnxruntime
import torch
import torchvision
from audit_job import LAUNCH, SHARED, SUBJECT, add_inputs, overread
from early_stopping import add_inputs as add_pack

from overread.inference.acceleration import accelerated
from overread.inference.devices import lanes_for

SHIFTS = [f"--shift={name}" for name in ("gaussian_noise", "rotation", "scatter", "jpeg")]
AUDIT = ("audit", *SUBJECT, "--exhaustive", "--assistant=none", "--device=cpu")
LOOP_IMAGES = 480
WARM_UP = 2
ROUNDS = 3


def rate(network, batch, lanes=1, layout=torch.contiguous_format):
    images = torch.rand(batch, 3, 224, 224).contiguous(memory_format=layout)

    def forward(_):
        with torch.inference_mode():
            network(images)

    with ThreadPoolExecutor(lanes) as pool:
        list(pool.map(forward, range(WARM_UP * lanes)))
        began = time.perf_counter()
        list(pool.map(forward, range(LOOP_IMAGES // batch)))
    return LOOP_IMAGES / (time.perf_counter() - began)


def onnx_runtime(network, threads):
    graph, options = io.BytesIO(), onnxruntime.SessionOptions()
    with warnings.catch_warnings(action="ignore"):
        example, sides = (torch.rand(1, 3, 224, 224),), {"images": {0: "batch"}}
        torch.onnx.export(
            network, example, graph, dynamo=False, input_names=["images"], dynamic_axes=sides
        )
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph.getvalue(), options)
    return lambda images: session.run(None, {"images": images.numpy()})


def forward_loops():
    """The weights make no difference to the speed."""
    network = torchvision.models.resnet18(num_classes=2).eval()
    rates = {"bare eager, batch 32": rate(network, 32)}
    rates["ONNX Runtime, batch 4"] = rate(onnx_runtime(network, torch.get_num_threads()), 4)
    with lanes_for(torch.device("cpu")) as lanes:
        session = onnx_runtime(network, torch.get_num_threads())
        rates["ONNX Runtime, batch 4, a batch a core"] = rate(session, 4, lanes)
        network.to(memory_format=torch.channels_last)
        fused = accelerated(network, torch.rand(2, 3, 224, 224), on_cpu=False)[0]
        for batch in (4, 8):
            speed = rate(fused, batch, lanes, torch.channels_last)
            rates[f"fused channels-last torch, batch {batch}, a batch a core"] = speed
    return rates


def loops(folder):
    """The loops run before and after each audit, as a shared processor's speed wanders."""
    add_pack(folder)
    timings, wholes = [forward_loops()], []
    for _ in range(ROUNDS):
        shutil.rmtree(folder / "work/cache", ignore_errors=True)
        audit, seconds = overread(folder, *AUDIT, "--split=audit", *SHIFTS)
        origin = audit["provenance"]
        wholes.append(origin["scores_computed"] / seconds)
        print(f"{origin['devices']}: {origin['scores_computed']:,} scores in {seconds:.0f} s")
        timings.append(forward_loops())
    whole = harmonic_mean(wholes)
    print(f"the whole command, cold cache: {whole:.1f} a second")
    for name in timings[0]:
        rates = [each[name] for each in timings]
        print(
            f"{name}: {harmonic_mean(rates):.1f} a second ({min(rates):.0f} to {max(rates):.0f}); "
            f"the command makes {whole / harmonic_mean(rates):.2f} times that"
        )


def start(folder, *arguments):
    command = [sys.executable, "-c", LAUNCH, *arguments, "--workspace", folder / "work", "--json"]
    with (folder / "answer.json").open("wb") as answer:
        return subprocess.Popen(command, stdout=answer, stderr=subprocess.DEVNULL)


def resident_megabytes(pid):
    """Of a process and all its descendants."""
    try:
        tasks = list(Path(f"/proc/{pid}/task").iterdir())
        children = [child for task in tasks for child in (task / "children").read_text().split()]
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * 4096 / 1e6 + sum(map(resident_megabytes, children))


def scale(folder):
    for studies in (40, 400):
        site = folder / str(studies)
        add_inputs(site, "--size=2048", f"--limit={studies}")
        began, peak = time.monotonic(), 0
        process = start(site, *AUDIT, "--shift=rotation", "--shift=scatter")
        while process.poll() is None:
            peak = max(peak, resident_megabytes(process.pid))
            time.sleep(0.05)
        scores = json.loads((site / "answer.json").read_text())["provenance"]["scores_computed"]
        seconds = time.monotonic() - began
        print(f"{studies} studies, {scores:,} scores: {seconds:.0f} s, at most {peak:,.0f} MB")


def resume(folder):
    audit = ("audit", *SUBJECT, "--split=audit", "--shift=gaussian_blur", "--assistant=none")
    for name in ("killed", "whole"):
        add_pack(folder / name)
    expected, seconds = overread(folder / "whole", *audit)
    process = start(folder / "killed", *audit)
    time.sleep(seconds * 0.6)
    process.kill()
    process.wait()
    resumed, seconds_again = overread(folder / "killed", *audit)
    origin = resumed["provenance"]
    verdicts = [[cell["verdict"] for cell in each["cells"]] for each in (expected, resumed)]
    print(
        f"whole: {seconds:.0f} s. Killed at 60%, then {seconds_again:.0f} s with "
        f"{origin['scores_from_cache']:,} scores kept and {origin['scores_computed']:,} new. "
        f"The same verdicts: {verdicts[0] == verdicts[1]}"
    )


if __name__ == "__main__":
    if not SHARED.is_dir():
        sys.exit(f"{SHARED} is missing. Set OVERREAD_TEST_DATA.")
    with tempfile.TemporaryDirectory() as scratch:
        {"loops": loops, "scale": scale, "resume": resume}[sys.argv[1]](Path(scratch))
