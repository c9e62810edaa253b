# CPU seconds of caret's four black boxes with their default grids, which are the paper's.
# Called by black_boxes.py with a CSV file (predictors, y, fold) and the task.
suppressMessages({
  library(caret); library(randomForest); library(kernlab); library(nnet); library(xgboost)
})
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
binary <- arguments[2] == "binary"
x <- as.matrix(table[setdiff(names(table), c("y", "fold"))]) * 1.0
y <- if (binary) factor(table$y, labels = c("no", "yes")) else table$y
index <- lapply(sort(unique(table$fold)), function(fold) which(table$fold != fold))
control <- trainControl(method = "cv", index = index)

timed <- function(model, ...) {
  used <- system.time(suppressWarnings(train(x, y, trControl = control, ...)))
  cat("\nseconds", model, used[["user.self"]] + used[["sys.self"]], "\n")
}
# The first call pays for loading methods, which is no part of fitting.
invisible(train(iris[1:4], iris$Species, method = "svmLinear", trControl = trainControl("none")))
timed("rf", method = "rf")
timed("svm", method = "svmLinear")
timed("nn", method = "nnet", trace = FALSE, linout = !binary, preProcess = c("center", "scale"))
timed("xgb", method = "xgbTree", nthread = 1, verbosity = 0)
