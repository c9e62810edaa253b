# A tree, grown by rpart and pruned to the size with the least error on the study's folds.
library(rpart)

setwd(commandArgs(trailingOnly = TRUE)[1])
task <- jsonlite::read_json("task.json", simplifyVector = TRUE)
settings <- modifyList(list(cp = 1e-4, minsplit = 10), task$parameters)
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

# rpart sends a blank, and so a new level, down the tree by surrogate splits. With more than two
# classes it tries every subset of a factor's levels, so there it gets only the 12 commonest.
most_levels <- if (task$classes > 2) 12 else Inf
prepare <- function(rows) {
  columns <- lapply(names(test), function(name) {
    if (!name %in% task$factors) return(as.numeric(rows[[name]]))
    factor(rows[[name]], head(names(sort(-table(train[[name]]))), most_levels))
  })
  data.frame(setNames(columns, r_names))
}
r_names <- make.names(c("target", names(test)), unique = TRUE)[-1]

# The events that an average row would have by each row's time (LeBlanc and Crowley, 1992).
expected_events <- function() {
  at_risk <- rev(cumsum(rev(rowsum(weight, target))))
  hazard <- cumsum(rowsum(weight * column("event"), target) / at_risk)
  pmax(hazard[match(target, sort(unique(target)))], 1e-8)
}
y <- switch(task$task,
  multiclass = factor(target),
  count = cbind(column("exposure"), target),
  survival = cbind(expected_events(), column("event")),
  target # on 0 and 1, squared error splits as the Gini index does, and prunes by the Brier score
)
method <- switch(task$task, multiclass = "class", count = , survival = "poisson", "anova")

rows <- model.frame(target ~ ., cbind(target, prepare(train)), na.action = na.pass)
rows$target <- y
rows$`(weights)` <- weight
folds <- as.integer(factor(column("fold")))
tree <- rpart(model = rows, method = method, control = c(settings, list(xval = folds)))
if (nrow(tree$cptable) > 1) {
  tree <- prune(tree, tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
}

# A leaf's shares of the classes get one more row, at the root's shares, so that none is 0.
shrunk <- function(shares) {
  (tree$frame$n * shares + rep(shares[1, ], each = nrow(shares))) / (tree$frame$n + 1)
}
if (task$task == "binary") tree$frame$yval <- drop(shrunk(cbind(tree$frame$yval)))
new <- prepare(test)
if (task$task == "multiclass") {
  shares <- 1 + nlevels(y) + seq_len(nlevels(y))
  tree$frame$yval2[, shares] <- shrunk(tree$frame$yval2[, shares, drop = FALSE])
  prediction <- matrix(0, nrow(test), task$classes)
  prediction[, as.integer(levels(y)) + 1] <- predict(tree, new)
} else {
  prediction <- predict(tree, new)
}
if (task$task == "survival") prediction <- log(prediction)

write.csv(data.frame(prediction), "predictions.csv", row.names = FALSE)
capture.output(print(tree, digits = 4), file = "model.txt")
jsonlite::write_json(list(
  size = sum(tree$frame$var == "<leaf>"),
  predictors = names(test)[r_names %in% tree$frame$var],
  versions = list(R = format(getRversion()), rpart = format(packageVersion("rpart")))
), "about.json")
