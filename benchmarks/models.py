"""How fast the surface and delex-sets models answer together, and how their memory grows.

python benchmarks/models.py FOLDER_OF_DOCUMENTS [--device cuda]
"""

import argparse
import multiprocessing
import statistics
import time
from pathlib import Path

from pronoun_studio import actions

POST, POSTS = 200, 20
LENGTHS = (2_500, 5_000, 10_000, 20_000)


def timed(models: actions.Models, text: str) -> tuple[float, actions.Analysis]:
    start = time.perf_counter()
    (analysis,) = models.analyse(text, ("surface", "delex-sets"))
    return time.perf_counter() - start, analysis


def peak_megabytes() -> float:
    """Of the model process. Linux only."""
    (child,) = multiprocessing.active_children()
    status = Path(f"/proc/{child.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    options = actions.ModelOptions(device=arguments.device)
    words = " ".join(d.text for d in actions.read_documents(arguments.folder)).split()

    with actions.Models(options, separate_process=True) as models:
        seconds, _ = timed(models, "Sam said xe left.")
        print(f"first answer, with start-up: {seconds:.1f} s on {models.device}")
        times = []
        for start in range(0, len(words) - POST, POST):
            text = " ".join(words[start : start + POST])
            seconds, analysis = timed(models, text)
            # With nothing to replace, the two models would share one pass of the encoder.
            times += [seconds] * bool(analysis.resolutions["delex-sets"].replaced)
            if len(times) == POSTS:
                break
        median, worst = statistics.median(times), max(times)
        print(f"{len(times)} posts of {POST} words: median {median:.2f} s, worst {worst:.2f} s")
        print(f"the same again: {timed(models, text)[0]:.3f} s")

    for length in (n for n in LENGTHS if n <= len(words)):
        with actions.Models(options, separate_process=True) as models:
            timed(models, " ".join(words[-POST:]))
            seconds, _ = timed(models, " ".join(words[:length]))
            print(f"{length:,} words: {seconds:.1f} s, peak {peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    main()
