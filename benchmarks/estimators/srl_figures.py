"""Draw the figures of docs/methods/srl.md and docs/methods/srl-plus.md."""

from pathlib import Path

from matplotlib.figure import Figure
from sklearn.datasets import load_diabetes, make_friedman1

from bakeoff.srl import SparsityRankedRegressor, SRLPlusRegressor

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def main():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    X["sex"] = X["sex"].astype("category")
    model = SparsityRankedRegressor().fit(X, y)
    print(model.summary(), model.equation(digits=4), sep="\n\n")
    figure = Figure((13, 3.6), layout="constrained")
    axes = figure.subplots(1, 3)
    model.plot_cv(ax=axes[0])
    model.plot_path(ax=axes[1])
    model.plot_effect("bmi", by="bp", data=(X, y), ax=axes[2])
    figure.savefig(IMAGES / "srl-example.png", dpi=90)

    X, y = make_friedman1(500, noise=1, random_state=0)
    model = SRLPlusRegressor().fit(X, y)
    print(model.frontier_, model.summary(), model.equation(digits=3), sep="\n\n")
    figure = Figure((13, 3.6), layout="constrained")
    axes = figure.subplots(1, 3)
    model.plot_frontier(ax=axes[0])
    model.plot_effect("x0", by="x1", data=(X, y), ax=axes[1])
    model.plot_effect("x2", data=(X, y), ax=axes[2])
    figure.savefig(IMAGES / "srl-plus-example.png", dpi=90)


if __name__ == "__main__":
    main()
