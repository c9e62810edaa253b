# bakeoff/engine/run/bookkeeping.py says why the first five are set, and what takes their place.
rerun-triggers: mtime
ignore-incomplete: true
keep-incomplete: true
drop-metadata: true
nolock: true
force-use-threads: true # `run:` rules then start no second Snakemake
software-deployment-method: conda # for the models that have an environment of their own
conda-base-path: unused # or Snakemake would ask conda for it, even where no model needs conda
scheduler: greedy
scheduler-subsample: 30 # or it would weigh thousands of waiting fits again after each one
quiet: [rules, host]
show-failed-logs: true
