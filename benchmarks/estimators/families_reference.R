# R's answers on small simulated cases, for tests/srl/test_families.py.
# Usage: Rscript families_reference.R tests/srl/fixtures/r-families.json
suppressMessages({library(glmnet); library(survival)})

set.seed(1)
n <- 120
x <- round(matrix(rnorm(n * 6), n) + rnorm(n) / 2, 2)
eta <- 0.8 * x[, 1] - 0.5 * x[, 2]
weights <- round(runif(n, 0.2, 3), 2)
exposure <- round(runif(n, 0.1, 4), 2)
counts <- rpois(n, exposure * exp(eta / 2))
classes <- max.col(cbind(0, eta, x[, 3] - eta) - log(-log(matrix(runif(3 * n), n)))) - 1
ends <- rexp(n, 0.4)
times <- rexp(n, exp(eta))
events <- as.numeric(times <= ends)
times <- ceiling(8 * pmin(times, ends))  # with many ties
outcome <- Surv(times, events)
lambdas <- 0.3 * 0.5^(0:7)

path <- function(y, ...) {
  fit <- glmnet(x, y, weights = weights, lambda = lambdas, control = list(thresh = 1e-12), ...)
  coefs <- coef(fit)
  unlist(lapply(if (is.list(coefs)) coefs else list(coefs), as.matrix))
}
cox <- function(...) coxph(outcome ~ x, control = coxph.control(eps = 1e-11), ...)
efron <- cox()

answers <- list(
  x = x, weights = weights, exposure = exposure, counts = counts, classes = classes,
  times = times, events = events, lambdas = lambdas,
  coxph_efron = coef(efron),
  coxph_breslow = coef(cox(ties = "breslow")),
  coxph_weighted = coef(cox(weights = weights)),
  hazard_times = basehaz(efron)$time, hazard = basehaz(efron)$hazard,
  concordance = concordance(outcome ~ round(x[, 1]), reverse = TRUE, weights = weights)$concordance,
  glmnet_efron = path(outcome, family = "cox", cox.ties = "efron"),
  glmnet_breslow = path(outcome, family = "cox", cox.ties = "breslow"),
  glmnet_multinomial = path(factor(classes), family = "multinomial", type.multinomial = "grouped"),
  glmnet_poisson = path(counts, family = "poisson", offset = log(exposure))
)
arrays <- sapply(answers, function(values) paste(signif(values, 10), collapse = ", "))
writeLines(c("{", paste0('"', names(arrays), '": [', arrays, "]", collapse = ",\n"), "}"),
           commandArgs(TRUE)[1])
