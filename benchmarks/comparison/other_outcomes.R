# glmnet's part of other_outcomes.py. Usage: Rscript other_outcomes.R TASK FOLDER
suppressMessages({library(glmnet); library(survival)})

task <- commandArgs(TRUE)[1]
for (path in list.files(commandArgs(TRUE)[2], "csv$", full.names = TRUE)) {
  rows <- read.csv(path)
  x <- as.matrix(rows[startsWith(names(rows), "x")])
  is_test <- is.na(rows$fold)
  own <- rows[!is_test, ]
  tuned <- function(y, ...) cv.glmnet(x[!is_test, ], y, foldid = as.integer(factor(own$fold)), ...)
  respond <- function(fit, ...) drop(predict(fit, x[is_test, ], s = "lambda.min", ...))
  response <- switch(task,
    survival = respond(tuned(Surv(pmax(own$values, 1e-9), own$event), family = "cox")),
    multiclass = respond(tuned(factor(own$values), family = "multinomial"), type = "response"),
    count = respond(tuned(own$values, family = "poisson", offset = log(own$exposure)),
                    type = "response", newoffset = rep(0, sum(is_test)))
  )
  write.table(response, paste0(path, ".out"), row.names = FALSE, col.names = FALSE)
}
