"""Ten-gene panels into logistic regression: thumbrule, ANOVA and mRMR on the same folds."""

from collections.abc import Iterator

from common import GENES, print_table
from genes import Samples, anova, mrmr, select
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from splits import build, kept, lead, mean, scratch_files

SIZE = 10
REPEATS = 6
# Seeds 0 and 1 gave the folds on which the panel's settings were chosen.
SEED = 2


def compare(train: Samples, test: Samples) -> dict[str, float]:
    def score(panel: list[int]) -> float:
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
        model.fit(train.genes[:, panel], train.classes)
        return balanced_accuracy_score(test.classes, model.predict(test.genes[:, panel]))

    with scratch_files() as (path, _):
        ours = list(select(train.write(path), "--size", str(SIZE)))
    return {
        "thumbrule": score(ours),
        "ANOVA": score(anova(train, SIZE)),
        "mRMR": score(mrmr(train, SIZE)),
    }


def folds(name: str) -> Iterator[dict[str, float]]:
    samples = Samples.read(name)
    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEATS, random_state=SEED)
    for fold, rows in enumerate(splits.split(samples.genes, samples.classes)):
        yield kept(f"panel/{name}/{fold}/{build()}", compare, *map(samples.rows, rows))


def rows() -> Iterator[list[object]]:
    tables = [list(folds(name)) for name in GENES]
    scores = {
        method: [[fold[method] for fold in table] for table in tables] for method in tables[0][0]
    }
    means = {method: [sum(table) / len(table) for table in own] for method, own in scores.items()}
    for method, own in means.items():
        gap = "" if method == "thumbrule" else lead(means["thumbrule"], own)
        yield [method, *map(mean, own), mean(own), gap]


if __name__ == "__main__":
    print_table(
        f"Held-out balanced accuracy of {SIZE} genes, {REPEATS} rounds of 5 folds",
        ["Method", *GENES, "Mean", "Our lead"],
        rows(),
    )
