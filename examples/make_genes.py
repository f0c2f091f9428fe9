"""Prints a generated stand-in for a gene table: python3 examples/make_genes.py > genes.csv

It has 120 samples and 2,000 genes. Three families of four genes follow the diagnosis: GROW is high
and GUARD low in tumours, and IMMUNE is high in half of the tumours. The other genes are noise.
"""

import random

SAMPLES = 120
GENES = 2000
FAMILIES = ["GROW", "GUARD", "IMMUNE"]
FAMILY_SIZE = 4


def noise(generator: random.Random) -> float:
    """Nearly standard normal. Only random() gives the same numbers in every Python."""
    return sum(generator.uniform(-1, 1) for _ in range(3))


def sample(number: int, generator: random.Random) -> list[str]:
    tumour = number % 2
    inflamed = number % 4 == 1
    activities = [shift + noise(generator) for shift in (2.4 * tumour, -2.2 * tumour, 4 * inflamed)]
    levels = [level + 0.4 * noise(generator) for level in activities for _ in range(FAMILY_SIZE)]
    levels += [noise(generator) for _ in range(GENES - len(levels))]
    diagnosis = "tumour" if tumour else "normal"
    return [f"S{number + 1:03}", diagnosis, *(f"{8 + level:.2f}" for level in levels)]


def main() -> None:
    genes = [f"{family}{member + 1}" for family in FAMILIES for member in range(FAMILY_SIZE)]
    genes += [f"G{number + 1:04}" for number in range(len(genes), GENES)]
    print("sample", "diagnosis", *genes, sep=",")
    generator = random.Random(1)
    for number in range(SAMPLES):
        print(*sample(number, generator), sep=",")


if __name__ == "__main__":
    main()
