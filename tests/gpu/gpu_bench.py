"""Times parlor-cli and llama.cpp's Vulkan back end on one GPU, taking turns. It needs no network and no package."""

import argparse
import json
import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from timing_files import SHAPES, write_timing_file

Speeds = tuple[float, float]


def output(command: list[Any], **variables: str) -> Any:
    ran = subprocess.run(list(map(str, command)), env=os.environ | variables, stdout=subprocess.PIPE, check=True)
    return json.loads(ran.stdout)


def race(model: Path, given: argparse.Namespace) -> None:
    sizes = ["-p", given.p, "-n", given.n, "-r", 1]
    speeds: dict[str, list[Speeds]] = {}
    for _ in range(given.rounds):
        rows = output(
            [given.llama_bench, "-m", model, *sizes, "-ngl", 99, "-o", "json"],
            GGML_VK_VISIBLE_DEVICES=str(given.device),
        )
        if "Vulkan" not in rows[0]["backends"]:
            raise SystemExit(f"{given.llama_bench} has no Vulkan back end.")
        speeds.setdefault("llama.cpp", []).append((rows[0]["avg_ts"], rows[1]["avg_ts"]))
        for features in [*given.features, ""]:
            command = [given.parlor_cli, "bench", model, *sizes, f"--device=vulkan:{given.device}", "--json"]
            ours = output(command, **({"PARLOR_GPU_FEATURES": features} if features else {}))
            both = ours["prefill_tokens_per_second"], ours["decode_tokens_per_second"]
            speeds.setdefault(f"Parlor {features}", []).append(both)
    print(f"{model.stem}: {ours['gpu']}")
    for name, rounds in speeds.items():
        line = f"  {name:28}"
        for index, test in enumerate(["prompt", "decoding"]):
            ratio = median(own[index] / peer[index] for own, peer in zip(rounds, speeds["llama.cpp"], strict=True))
            line += f"  {test} {median(own[index] for own in rounds):9.1f} ({ratio:.2f})"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parlor_cli")
    parser.add_argument("llama_bench")
    parser.add_argument("--device", type=int, default=0, help="the N of vulkan:N")
    parser.add_argument("--features", action="append", default=[], help="also time this PARLOR_GPU_FEATURES")
    parser.add_argument("--layers", type=int, help="fewer than the models have, for a slow device")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("-p", type=int, default=512)
    parser.add_argument("-n", type=int, default=128)
    given = parser.parse_args()
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, f"{name}.gguf")
            write_timing_file(model, replace(shape, layers=given.layers or shape.layers))
            race(model, given)


if __name__ == "__main__":
    main()
