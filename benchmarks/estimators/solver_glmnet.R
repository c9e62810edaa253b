# glmnet's part of solver.py and srl_whole_fit.py. Usage: Rscript solver_glmnet.R FOLDER
suppressMessages(library(glmnet))

for (folder in list.dirs(commandArgs(TRUE)[1], recursive = FALSE)) {
  read <- function(name) {
    path <- file.path(folder, name)
    readBin(path, "double", file.size(path) / 8)
  }
  y <- read("y")
  x <- matrix(read("matrix"), nrow = length(y))
  weights <- read("weights")
  lambdas <- read("lambdas")
  fold <- read("fold") + 1
  family <- if (read("binary")) "binomial" else "gaussian"
  alpha <- read("l1_ratio")
  sds <- sqrt(colMeans(scale(x, scale = FALSE)^2))
  # glmnet rescales the weights to a mean of 1.
  run <- function(fit, ...) {
    fit(x, y, family = family, penalty.factor = weights, lambda = lambdas * mean(weights),
        alpha = alpha, thresh = tolerance, maxit = 1e7, ...)
  }

  for (tolerance in 10^-(2:13)) {
    fit <- run(glmnet)
    eta <- predict(fit, x)
    loss <- if (family == "gaussian") (y - eta)^2 / 2 else log1p(exp(eta)) - y * eta
    sizes <- abs(as.matrix(fit$beta)) * sds
    penalty <- colSums(weights * (alpha * sizes + (1 - alpha) * sizes^2 / 2))
    objective <- colMeans(loss) + lambdas * penalty
    gap <- max(objective / read("optimum") - 1)
    if (gap <= read("accuracy")) break
  }
  times <- c()
  while (sum(times) < 0.5) {
    times <- c(times, sum(system.time(run(cv.glmnet, foldid = fold))[1:2]))
  }
  cat(sprintf('{"dataset": "%s", "seconds": %g, "tolerance": %g, "gap": %g}\n',
              basename(folder), min(times), tolerance, gap))
}
