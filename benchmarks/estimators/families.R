# glmnet's part of families.py. Usage: Rscript families.R FAMILY FOLDER
suppressMessages({library(glmnet); library(survival)})

family <- commandArgs(TRUE)[1]
read <- function(name) {
  path <- file.path(commandArgs(TRUE)[2], name)
  readBin(path, "double", file.size(path) / 8)
}
y <- read("y")
n <- length(y)
x <- matrix(read("matrix"), nrow = n)
weights <- read("weights")
lambdas <- read("lambdas")
times <- read("times")
sds <- sqrt(colMeans(scale(x, scale = FALSE)^2))
outcome <- if (family == "cox") Surv(times, y) else factor(y)

# glmnet rescales the weights to a mean of 1.
run <- function(fit, ...) {
  fit(x, outcome, family = family, type.multinomial = "grouped", cox.ties = "breslow",
      penalty.factor = weights, lambda = lambdas * mean(weights),
      control = list(thresh = tolerance, maxit = 1e7), ...)
}

objective <- function(fit) {
  if (family == "cox") {
    loss <- apply(predict(fit, x), 2, function(eta) coxnet.deviance(eta, outcome)) / (2 * n)
    sizes <- abs(as.matrix(fit$beta))
  } else {
    chances <- predict(fit, x, type = "response")
    loss <- apply(chances, 3, function(p) -mean(log(p[cbind(1:n, y + 1)])))
    sizes <- sqrt(Reduce(`+`, lapply(fit$beta, function(beta) as.matrix(beta)^2)))
  }
  loss + lambdas * colSums(sizes * weights * sds)
}

for (tolerance in 10^-(1:13)) {
  gap <- max(objective(run(glmnet)) / read("optimum") - 1)
  if (gap <= read("accuracy")) break
}
seconds <- c()
while (length(seconds) < 3 && sum(seconds) < 2) {
  seconds <- c(seconds, sum(system.time(run(cv.glmnet, foldid = read("fold")))[1:2]))
}
cat(sprintf('{"glmnet": %g, "thresh": %g, "gap": %g}\n', min(seconds), tolerance, gap))
