"""Prints a generated cohort with follow-up: python3 examples/make_follow_up.py > cohort.csv

It has 1,200 patients, followed for up to ten years after surgery. Relapse goes with involved nodes,
tumour size and grade, and death without relapse with age. The other columns are noise.
"""

import math
import random

PATIENTS = 1200


def waiting_time(generator: random.Random, rate: float) -> float:
    return -math.log(1 - generator.random()) / rate


def patient(generator: random.Random) -> list[object]:
    age, grade = 35 + int(45 * generator.random()), 1 + int(3 * generator.random())
    nodes, size = int(waiting_time(generator, 0.3)), 8 + int(waiting_time(generator, 0.06))
    weight, smoker = 50 + int(45 * generator.random()), generator.random() < 0.3
    hazard = 0.002 * math.exp(1.3 * (nodes > 3) + 0.9 * (size > 25) + 0.8 * (grade == 3))
    ends = {
        "relapse": waiting_time(generator, hazard),
        "died": waiting_time(generator, 0.001 * math.exp((age - 55) / 15)),
        "well": 6 + 114 * generator.random(),
    }
    status = min(ends, key=ends.__getitem__)
    smokes = "yes" if smoker else "no"
    return [age, grade, nodes, size, weight, smokes, f"{ends[status]:.1f}", status]


def main() -> None:
    print("age,grade,nodes,size_mm,weight_kg,smoker,months,status")
    generator = random.Random(1)
    for _ in range(PATIENTS):
        print(*patient(generator), sep=",")


if __name__ == "__main__":
    main()
