# When does transparency cost something? Four truths, from one that a lasso can write down to one
# that no short equation can, by the number of rows and the noise.
name: simulation
seed: 2029

simulations:
  linear: &grid
    generator: bakeoff.datasets.generators.linear
    rows: [100, 1000]
    replicates: 12
    parameters:
      noise: [0.5, 1.5] # the true mean then has an R² of 0.80 and of 0.31
  additive: { <<: *grid, generator: bakeoff.datasets.generators.additive }
  products: { <<: *grid, generator: bakeoff.datasets.generators.products }
  surface: { <<: *grid, generator: bakeoff.datasets.generators.surface }

splits:
  folds: 5

# Trees suit steps and a kernel suits smooth surfaces, so there is a black box of each kind.
models: [srl_plus, srl, lasso, xgb_tuned, svm_rbf]
settings:
  xgb_tuned:
    average: true # it makes up for the long steps
    bins: 64
    patience: 20
    grid: { depth: [2, 4, 7], min_child_weight: [3], eta: [0.1] }
  svm_rbf:
    max_tuning_rows: 500
    grid: { C: [0.5, 4, 32], gamma: [0.15, 0.4, 1] }

case_studies: null

analysis:
  reference: srl_plus
