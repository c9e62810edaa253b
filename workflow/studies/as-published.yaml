# The paper's analysis as it ran, quirks included. docs/methods/design.md lists them.
name: as-published

selection:
  max_predictors: 40 # the paper's prose says 50
  # Their metadata calls the outcome "binary", a type that the paper's code passed over.
  describe_only: [banana, bupa, irish, saheart, titanic]

splits:
  file: paper/splits.csv.gz # the authors' test rows, and their folds for the SRL and the lasso
  stratify: false # a simple random 20%, where we draw test rows ourselves (Figure 7)
  folds_per_model: true # each black box drew folds of its own, which are not known

cleaning:
  learn_from: all_rows # rare levels were merged before the split

settings:
  nn:
    kind: nnet # R's optimiser, which matters on unscaled columns
    scale: false # neither the predictors nor the outcome were scaled
    binary_metric: accuracy # caret's default, as for the two below
  rf:
    binary_metric: accuracy
  xgb:
    binary_metric: accuracy
  svm:
    constant_column_stops_scaling: true # kernlab then scales nothing at all

scoring:
  auc_from_labels: [svm] # so its AUC is the mean of sensitivity and specificity
  cv_r2: best_fold_mean # for the black boxes; the lassos' is pooled

analysis:
  describe_from: pmlb # the catalog's figures, as in the paper's Table 1

case_studies: # all of config.yaml's
  effects:
    figure5:
      settings: { least_squares: true } # the published fit was gaussian, though its axis says odds

repairs: # one switch at a time
  svm_decision_values:
    scoring: { auc_from_labels: [] }
  scaled_neural_net:
    settings: { nn: { scale: true } }
  tuning_by_log_loss:
    settings:
      nn: { binary_metric: log_loss }
      rf: { binary_metric: log_loss }
      xgb: { binary_metric: log_loss }
  pooled_cv_r2:
    scoring: { cv_r2: pooled }

audit:
  tables: paper/tables.csv
