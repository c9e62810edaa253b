# When does transparency cost something? Four truths, from one that a lasso can write down to one
# that no short equation can, by the number of rows and the noise.
name: simulation
seed: 2028

simulations:
  linear: &grid
    generator: bakeoff.datasets.generators.linear
    rows: [100, 1000]
    replicates: 10
    parameters:
      noise: [0.5, 1.5] # the true mean then has an R² of 0.80 and of 0.31
  additive: { <<: *grid, generator: bakeoff.datasets.generators.additive }
  products: { <<: *grid, generator: bakeoff.datasets.generators.products }
  surface: { <<: *grid, generator: bakeoff.datasets.generators.surface }

splits:
  folds: 5

models: [srl_plus, srl, lasso, xgb_tuned]

case_studies: null

analysis:
  reference: srl_plus
