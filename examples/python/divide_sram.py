"""How should on-chip SRAM be divided between the caches, when memory is under an integrity tree?

The instruction cache, the data cache and the controller's metadata cache compete for the same
SRAM. Optuna looks among 7,776 designs for those that give the fewest cycles for their size.
"""

import argparse
import statistics
import warnings

import optuna
import pandas as pd
import sealsim

PLATFORM = "zhang2021"
PROGRAMS = ["aes", "blowfish", "patricia", "quicksort"]
SCHEME = {"secure.scheme": "bonsai"}
# Each is a power of two, given by its lowest and highest exponent.
EXPONENTS = {
    "icache.size": (10, 15),
    "icache.line": (4, 6),
    "dcache.size": (10, 15),
    "dcache.line": (4, 6),
    "dcache.ways": (0, 3),
    "secure.metadata_cache.size": (9, 14),
}


def evaluate(trial: optuna.Trial) -> tuple[float, float]:
    """The design's on-chip bytes, and the geometric mean of the programs' cycles."""
    design: dict[str, int] = {
        path: 2 ** trial.suggest_int(f"log2 {path}", low, high)
        for path, (low, high) in EXPONENTS.items()
    }
    trial.set_user_attr("design", design)

    # A run that ends badly raises, so its few cycles cannot pass for a good design's.
    runs = [sealsim.run(PLATFORM, name, set=SCHEME | design) for name in PROGRAMS]
    controller_bytes = runs[0].stats["secure.storage.on_chip_bytes"]
    return (
        design["icache.size"] + design["dcache.size"] + controller_bytes,
        statistics.geometric_mean(run.cycles for run in runs),
    )


def pareto_front(trials: int, seed: int) -> pd.DataFrame:
    """The designs that no other trial beat in both size and cycles; of equals, the first."""
    study = optuna.create_study(
        directions=["minimize", "minimize"],
        sampler=optuna.samplers.TPESampler(seed=seed),
    )
    study.optimize(evaluate, n_trials=trials)
    front = pd.DataFrame(
        {
            "sram_bytes": round(trial.values[0]),
            "cycles": round(trial.values[1]),
            **trial.user_attrs["design"],
        }
        for trial in study.best_trials
    )
    return front.drop_duplicates(["sram_bytes", "cycles"]).sort_values("sram_bytes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="designs to simulate")
    parser.add_argument("--seed", type=int, default=1, help="for the optimiser")
    arguments = parser.parse_args()
    if arguments.trials < 1:
        parser.error("--trials has to be at least 1")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # sealsim warns of lines that are shorter than the scheme's unit, which are tried on purpose.
    warnings.filterwarnings("ignore", ".*lines of", sealsim.SealsimWarning)
    print(pareto_front(arguments.trials, arguments.seed).to_string(index=False))


if __name__ == "__main__":
    main()
