# The environment of cart, gam and mars, where no R with their packages is on the PATH.
# Copy it for a script of your own, and name the copy under that model's `conda`.
channels:
  - conda-forge
dependencies:
  - r-base=4.5
  - r-jsonlite
  - r-earth=5.3
  - r-mgcv=1.9
  - r-rpart=4.1
