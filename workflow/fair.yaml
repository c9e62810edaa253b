# What `defaults: fair` changes in config.yaml, where the paper's settings would mislead on real
# tables. A study of your own files, and `bakeoff compare`, start from these.

cleaning:
  rare_share: 0 # each model sees the file's own levels

settings:
  srl: &lasso
    filter: zv # a rare product may matter
    rare_share: null # a level with enough rows of its own is kept
    clip: true # products and powers do not run away beyond the training range
  lasso: *lasso
  rf:
    votes: false # on a rare outcome nearly all votes are 0
    grid: { mtry: [sqrt, half, all], min_leaf: [1, 5, 20, 80] }
  xgb:
    scale: true
