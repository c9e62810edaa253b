# What `bakeoff compare` runs. It adds your file and flags, and each model adapts its tuning to
# a large table. benchmarks/comparison/rivals.py checks that a change here weakens no black box.
name: compare
folder: .
defaults: fair

splits:
  scheme: cross_validation
  parts: 5
  repeats: 3
  folds: 5

models: [lasso, srl, srl_plus, rf, xgb_tuned, svm_rbf, baseline]
settings:
  rf:
    trees: 150
    tuning_trees: 12
    max_tuning_rows: 3000
  xgb_tuned:
    average: true # it makes up for the long steps
    bins: 64
    patience: 10
    grid: { depth: [2, 5], min_child_weight: [1], eta: [0.2] }
  svm_rbf:
    max_tuning_rows: 500
    grid: { C: [0.5, 4, 32], gamma: [0.15, 1] }

scoring:
  r2_variance: all_rows

case_studies: null

variants:
  final: # the model to take away is one of the transparent ones, fitted to all rows
    splits: { test_share: 0 }
    settings: { srl_plus: { keep_sizes: true } }
