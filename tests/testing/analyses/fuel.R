# Fuel use: a forest, cross-validated by hand, and the cars that it misjudges.
library(randomForest)
cars <- mtcars[, c("mpg", "cyl", "hp", "wt", "am")]
cars$am <- factor(cars$am, labels = c("automatic", "manual"))
cars$power <- cut(cars$hp, c(0, 100, 200, Inf), c("low", "middle", "high"))
means <- tapply(cars$mpg, cars$power, mean)

set.seed(11)
cars$wt <- cars$wt + rnorm(nrow(cars), sd = 0.01)
fold <- sample(rep(1:4, length.out = nrow(cars)))
rmse <- numeric(4)
for (k in 1:4) {
  held.out <- cars[fold == k, ]
  part <- randomForest(mpg ~ ., cars[fold != k, ], ntree = 20)
  rmse[k] <- sqrt(mean((predict(part, held.out) - held.out$mpg)^2))
}

forest <- randomForest(mpg ~ ., cars, ntree = 30, nodesize = 5)
error <- predict(forest) - cars$mpg
misjudged <- rownames(cars)[abs(error) > 3]
line <- lm(mpg ~ wt + am, cars)
fit.summary <- summary(line)
cat(misjudged, sep = "\n")
