# Used on top of ../default. Memory and time follow each fit: see bakeoff/engine/run/cluster.py.
executor: slurm
jobs: 100 # cluster jobs at a time
cores: 1 # for each cluster job, so that grouped fits run one after another
local-cores: 2 # for fetching, splitting and the analysis, which stay on the submitting machine
group-components:
  - small_fits=20
retries: 2 # one less than ATTEMPTS there
latency-wait: 60 # seconds for a result to appear on a shared file system
keep-going: true
