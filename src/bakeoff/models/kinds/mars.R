# Multivariate adaptive regression splines. earth finds and ranks the terms, a GLM gives them their
# coefficients, and the study's folds choose the degree and the number of terms.
suppressPackageStartupMessages(library(earth))

setwd(commandArgs(trailingOnly = TRUE)[1])
task <- jsonlite::read_json("task.json", simplifyVector = TRUE)
defaults <- list(degree = 1:2, terms = c(0:3, 5, 7, 10, 14, 20, 30), nk = 41, max_tuning_rows = 3000)
settings <- modifyList(defaults, task$parameters)
read <- function(file) {
  read.csv(file, check.names = FALSE, colClasses = "character", na.strings = "",
           blank.lines.skip = FALSE, encoding = "UTF-8")
}
train <- read("train.csv")
test <- read("test.csv")
column <- function(name) {
  if (name %in% names(train)) as.numeric(train[[name]]) else rep(1, nrow(train))
}
target <- column("target")
weight <- column("weight") / mean(column("weight"))

# A predictor's columns, for the training rows and then the test rows. A number is kept within its
# training range, and its blanks get the median. A factor's 50 commonest levels get an indicator
# each, and so do any predictor's blanks.
known <- seq_len(nrow(train))
prepare <- function(name) {
  cells <- c(train[[name]], test[[name]])
  if (name %in% task$factors) {
    levels <- head(names(sort(-table(cells[known]))), 50)
    block <- outer(cells, levels, "==") & !is.na(cells)
    colnames(block) <- paste0(name, "=", levels)
  } else {
    cells <- as.numeric(cells)
    limits <- range(cells[known], na.rm = TRUE)
    filled <- replace(cells, is.na(cells), median(cells[known], na.rm = TRUE))
    block <- matrix(pmin(pmax(filled, limits[1]), limits[2]), dimnames = list(NULL, name))
  }
  if (!anyNA(cells[known])) return(1 * block)
  cbind(block, matrix(1 * is.na(cells), dimnames = list(NULL, paste0("missing(", name, ")"))))
}
blocks <- lapply(names(test), prepare)
origin <- rep(names(test), sapply(blocks, ncol))
x <- do.call(cbind, blocks)
colnames(x) <- make.unique(colnames(x))

# The events that an average row would have by each row's time (LeBlanc and Crowley, 1992).
expected_events <- function() {
  at_risk <- rev(cumsum(rev(rowsum(weight, target))))
  hazard <- cumsum(rowsum(weight * column("event"), target) / at_risk)
  pmax(hazard[match(target, sort(unique(target)))], 1e-8)
}
exposure <- if (task$task == "survival") expected_events() else column("exposure")
weight <- weight * exposure
y <- switch(task$task,
  multiclass = 1 * outer(target, seq_len(task$classes) - 1, "=="), # each class against the rest
  survival = cbind(column("event") / exposure),
  cbind(target / exposure)
)
family <- switch(task$task, regression = gaussian(), count = , survival = quasipoisson(), quasibinomial())

# earth is very slow with weights, so it gets each row in proportion to its weight.
search <- function(rows, degree) {
  shares <- cumsum(weight[rows]) / sum(weight[rows])
  rows <- rows[findInterval((seq_along(rows) - 0.5) / length(rows), shares) + 1]
  earth(x[rows, , drop = FALSE], y[rows, ], degree = degree, nk = settings$nk, Scale.y = FALSE)
}
best_terms <- function(found, count) {
  count <- min(count + 1, nrow(found$prune.terms))
  found$prune.terms[count, seq_len(count)]
}
basis <- function(found, rows, terms) {
  model.matrix(found, x[rows, , drop = FALSE], which.terms = terms)
}
# A product of hinges can run far beyond the training rows' predictions, so it is kept within them.
predict_means <- function(new_columns, columns, coefficients) {
  limits <- range(columns %*% coefficients)
  family$linkinv(pmin(pmax(unname(new_columns %*% coefficients), limits[1]), limits[2]))
}
fit_coefficients <- function(columns, rows) {
  fit <- function(response) glm.fit(columns, response, weight[rows], family = family)$coefficients
  fitted <- matrix(suppressWarnings(apply(y[rows, , drop = FALSE], 2, fit)), ncol(columns))
  replace(fitted, is.na(fitted), 0)
}

fold <- column("fold")
set.seed(task$seed)
sampled <- sort(head(sample(known), settings$max_tuning_rows))
cv_deviance <- function(degree) {
  by_fold <- lapply(setdiff(fold[sampled], 0), function(part) {
    # A fold 0 means that the rows are in the order of time, and only the past is trained on.
    rows <- sampled[if (0 %in% fold) fold[sampled] < part else fold[sampled] != part]
    held_out <- sampled[fold[sampled] == part]
    found <- search(rows, degree)
    all_terms <- seq_len(nrow(found$dirs))
    columns <- basis(found, rows, all_terms)
    new_columns <- basis(found, held_out, all_terms)
    sapply(settings$terms, function(count) {
      terms <- best_terms(found, count)
      own <- columns[, terms, drop = FALSE]
      means <- predict_means(new_columns[, terms, drop = FALSE], own, fit_coefficients(own, rows))
      sum(family$dev.resids(c(y[held_out, ]), c(means), rep(weight[held_out], ncol(y))))
    })
  })
  Reduce(`+`, by_fold)
}
grid <- expand.grid(terms = settings$terms, degree = settings$degree)
chosen <- grid[which.min(unlist(lapply(settings$degree, cv_deviance))), ]

found <- search(known, chosen$degree)
terms <- best_terms(found, chosen$terms)
columns <- basis(found, known, terms)
coefficients <- fit_coefficients(columns, known)
prediction <- predict_means(basis(found, -known, terms), columns, coefficients)
if (task$task == "multiclass") prediction <- prediction / rowSums(prediction)
if (task$task == "survival") prediction <- log(prediction)

write.csv(data.frame(prediction), "predictions.csv", row.names = FALSE)
equation <- data.frame(term = rownames(found$dirs)[terms], coefficient = signif(coefficients, 4))
capture.output(print(equation, row.names = FALSE), file = "model.txt")
jsonlite::write_json(list(
  size = length(terms) - 1,
  predictors = unique(origin[colSums(found$dirs[terms, , drop = FALSE] != 0) > 0]),
  versions = list(R = format(getRversion()), earth = format(packageVersion("earth")))
), "about.json")
