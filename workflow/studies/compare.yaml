# What `bakeoff compare` runs. It adds your file and flags, and lightens the tuning for a large
# table (bakeoff/study/own_table.py).
name: compare

splits:
  scheme: cross_validation
  parts: 5
  repeats: 3
  folds: 5

cleaning:
  rare_share: 0 # the levels that the model names are then the file's own

# Transparent models stand simplest first: a near tie in tuning loss goes to the earlier one.
models: [lasso, srl, srl_plus, rf, xgb_tuned, svm_rbf, baseline]
settings:
  srl: { filter: zv }
  lasso: { filter: zv }
  rf:
    trees: 300
    tuning_trees: 40
    max_tuning_rows: 3000
    grid: { mtry: [sqrt, half, all] }
  xgb_tuned:
    patience: 40
    grid: { depth: [2, 6], min_child_weight: [1], eta: [0.08] }
  svm_rbf:
    max_tuning_rows: 1000
    grid: { C: [0.5, 4, 32], gamma: [0.15, 1] }

case_studies: null
analysis:
  verdict: { threshold: 0.5 }

variants:
  final: # the model to take away is one of these, fitted to all rows
    splits: { test_share: 0 }
    models: [lasso, srl, srl_plus]
