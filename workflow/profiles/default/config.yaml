# Results are named by what they were made from, and written whole or not at all.
rerun-triggers: mtime
ignore-incomplete: true
keep-incomplete: true
drop-metadata: true
# The Snakefile locks the study's own folder, with a lock that a killed run does not leave behind.
nolock: true
force-use-threads: true # `run:` rules then start no second Snakemake
scheduler: greedy
quiet: [rules, host]
show-failed-logs: true
