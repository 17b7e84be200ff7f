library(rpart)
people <- data.frame(
  id = c(10000000001, 10000000002, 10000000003, 10000000004),
  age = c(31L, NA, 47L, 52L),
  income = c(1234.5678, 2345.6789, 3456.7891, 0.25),
  name = c("Zoë Quux", "Yann Plugh", NA, "NA"),
  arm = factor(c("placebo", "drug", "drug", NA), c("placebo", "drug")),
  ill = c(TRUE, FALSE, NA, TRUE),
  seen = as.Date(c("2024-05-01", "2024-05-03", NA, "2023-12-31"))
)
set.seed(1)
idx <- sample(150, 100)
train <- iris[idx, ]
tree <- rpart(Species ~ ., train)
m <- glm(am ~ wt, binomial, mtcars)
