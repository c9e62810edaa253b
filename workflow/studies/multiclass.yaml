# The datasets that the paper discarded for having more than two classes: its other criteria, its
# split and its six models, with two stronger ones.
name: multiclass

selection:
  tasks: [multiclass]
  # Besides the Friedman simulations, three datasets of which we have no copy.
  exclude_pattern: _fri_|^(lymphography|mfeat_zernike|mfeat_morphological)$

models: [srl, lasso, nn, rf, svm, xgb, srl_plus, xgb_tuned]

case_studies: null
