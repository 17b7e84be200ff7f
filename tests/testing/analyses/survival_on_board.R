# Who survived the Titanic? A pruned tree against a logistic regression.
library(rpart)
d <- read.csv("titanic.csv", stringsAsFactors = TRUE)
d <- d[!is.na(d$Age), c("Survived", "Pclass", "Sex", "Age", "Fare")]
d$Pclass <- factor(d$Pclass, levels = c(3, 2, 1))

set.seed(2024)
noise <- runif(nrow(d))
idx <- sample(nrow(d), 500)
train <- d[idx, ]
test <- d[-idx, ]

ctrl <- rpart.control(cp = 0.005, minsplit = 20)
tree <- rpart(Survived ~ ., train, method = "class", control = ctrl)
best.cp <- tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"]
pruned <- prune(tree, cp = best.cp)

m <- glm(Survived ~ Pclass + Sex + Age, binomial, train)
odds.ratios <- exp(coef(m))
chance <- predict(m, test, type = "response")
predicted <- ifelse(chance > 0.5, 1, 0)
confusion <- table(predicted, actual = test$Survived)
accuracy <- sum(diag(confusion)) / sum(confusion)
print(accuracy)
