"""The whole path from a messy table to a causal effect, on a simulated clinic.

    python experiments/your_data.py [FOLDER]

Two causes are left out of the table. Stress drives both coffee and insomnia, so that coffee looks
like a cause of insomnia, although here it is none. Coffee does raise the pulse, by 9. An infection
shows in four symptoms.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import confoundry

ROWS = 20_000
SYMPTOMS = ("fever", "cough", "headache", "fatigue")


def simulate_clinic() -> tuple[pd.DataFrame, pd.Series]:
    """The table as a clinic would export it, and who really had the infection."""
    rng = np.random.default_rng(0)

    def happens(chance: float | np.ndarray) -> np.ndarray:
        return rng.random(ROWS) < chance

    stress, infection = happens(0.5), happens(0.3)
    office_job, noisy_street = happens(0.5), happens(0.5)
    answers = {
        "office job": office_job,
        "noisy street": noisy_street,
        "coffee": happens(0.05 + 0.35 * office_job + 0.55 * stress),
        "insomnia": happens(0.05 + 0.35 * noisy_street + 0.55 * stress),
        **{symptom: happens(0.08 + 0.8 * infection) for symptom in SYMPTOMS},
    }
    table = pd.DataFrame({name: np.where(yes, "yes", "no") for name, yes in answers.items()})
    table["pulse"] = rng.normal(68 + 9 * answers["coffee"], 7).round(1)
    table = table.mask(rng.random(table.shape) < 0.02)
    table.insert(0, "patient", [f"P{row:05}" for row in range(ROWS)])
    return table.assign(clinic="North"), pd.Series(infection)


def main(folder: Path) -> None:
    table, infection = simulate_clinic()
    knowledge = confoundry.Knowledge(tiers=[["office job", "noisy street"], ["coffee", "insomnia"]])
    result = confoundry.learn(table, knowledge=knowledge, bootstrap=20)
    result.save(folder)
    print(f"{result}\n\nOpen {folder / 'report.html'}\n")

    for outcome in ("insomnia", "pulse"):
        effect = result.effect("coffee", outcome)
        effect.save(folder / f"coffee-{outcome}")
        print(f"{effect}\n")

    posterior = result.posterior(table)
    for hidden in result.to_dict()["hidden"]:
        if hidden["identifiable"]:
            state = posterior[hidden["name"]].idxmax(axis="columns")
            print(f"\n{pd.crosstab(state.rename(hidden['name']), infection.rename('infection'))}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "clinic-learnt"))
