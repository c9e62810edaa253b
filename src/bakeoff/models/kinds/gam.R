# An additive model by mgcv: a spline for each number and a random effect for each factor. REML
# chooses each term's penalty, which can shrink the term to nothing.
suppressPackageStartupMessages(library(mgcv))

setwd(commandArgs(trailingOnly = TRUE)[1])
task <- jsonlite::read_json("task.json", simplifyVector = TRUE)
settings <- modifyList(list(k = 10, gamma = 1), task$parameters)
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
# training range, and its blanks get the median and an indicator. A factor's blanks, its new levels
# and those beyond the 50 commonest share one level.
known <- seq_len(nrow(train))
prepare <- function(name) {
  cells <- c(train[[name]], test[[name]])
  if (name %in% task$factors) {
    return(data.frame(addNA(factor(cells, head(names(sort(-table(cells[known]))), 50)))))
  }
  cells <- as.numeric(cells)
  limits <- range(cells[known], na.rm = TRUE)
  filled <- replace(cells, is.na(cells), median(cells[known], na.rm = TRUE))
  data.frame(pmin(pmax(filled, limits[1]), limits[2]), factor(is.na(cells), c(FALSE, TRUE)))
}
blocks <- lapply(names(test), prepare)
origin <- rep(names(test), lengths(blocks))
label <- ifelse(duplicated(origin), paste0(origin, ".missing"), origin)
x <- setNames(do.call(cbind, blocks), make.names(c("target", "weight", label), unique = TRUE)[-(1:2)])
distinct <- sapply(x[known, , drop = FALSE], function(cells) length(unique(cells)))

# The splines share at most 300 coefficients, and at most one for every two rows.
is_curve <- !sapply(x, is.factor) & distinct > 2
k <- pmax(3, pmin(settings$k, distinct, min(300, nrow(train) / 2) %/% sum(is_curve)))
x[!is_curve] <- lapply(x[!is_curve], function(cells) {
  if (is.factor(cells)) cells else addNA(factor(cells, unique(cells[known])))
})
terms <- ifelse(is_curve, sprintf("s(%s, bs = 'cs', k = %d)", names(x), k),
                sprintf("s(%s, bs = 're')", names(x)))[distinct > 1]

# The events that an average row would have by each row's time (LeBlanc and Crowley, 1992).
expected_events <- function() {
  at_risk <- rev(cumsum(rev(rowsum(weight, target))))
  hazard <- cumsum(rowsum(weight * column("event"), target) / at_risk)
  pmax(hazard[match(target, sort(unique(target)))], 1e-8)
}
exposure <- if (task$task == "survival") expected_events() else column("exposure")
y <- switch(task$task,
  multiclass = 1 * outer(target, seq_len(task$classes) - 1, "=="), # each class against the rest
  survival = cbind(column("event") / exposure),
  cbind(target / exposure)
)
family <- switch(task$task, regression = gaussian(), count = , survival = quasipoisson(), binomial())

models <- lapply(seq_len(ncol(y)), function(j) {
  rows <- cbind(x[known, , drop = FALSE], target = y[, j], weight = weight * exposure)
  bam(reformulate(terms, "target"), family, rows, weights = weight, gamma = settings$gamma,
      discrete = TRUE, drop.unused.levels = FALSE)
})
prediction <- do.call(cbind, lapply(models, function(model) {
  as.vector(predict(model, x[-known, , drop = FALSE], type = "response", discrete = FALSE))
}))
if (task$task == "multiclass") prediction <- prediction / rowSums(prediction)
if (task$task == "survival") prediction <- log(prediction)

edf <- do.call(cbind, lapply(models, function(model) {
  sapply(model$smooth, function(term) sum(model$edf[term$first.para:term$last.para]))
}))
edf <- data.frame(term = label[distinct > 1], edf = round(rowSums(edf), 2))
is_used <- edf$edf >= 0.1
write.csv(data.frame(prediction), "predictions.csv", row.names = FALSE)
capture.output(print(edf[is_used, ], row.names = FALSE), file = "model.txt")
jsonlite::write_json(list(
  size = sum(edf$edf),
  predictors = unique(origin[distinct > 1][is_used]),
  versions = list(R = format(getRversion()), mgcv = format(packageVersion("mgcv")))
), "about.json")
