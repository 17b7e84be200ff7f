# Recurrence of breast cancer: tests, a logistic model and its ROC curve.
library(caret)
library(pROC)
d <- TH.data::GBSG2
d <- subset(d, time > 30)
d$event <- factor(d$cens, labels = c("no", "yes"))
d$menostat <- relevel(d$menostat, "Post")

size.test <- t.test(tsize ~ event, d)
by.therapy <- table(d$horTh, d$event)
therapy.test <- chisq.test(by.therapy)

set.seed(7)
pilot <- sample(d$age, 20)
in.train <- createDataPartition(d$event, p = 0.7, list = FALSE)
training <- d[in.train, ]
testing <- d[-in.train, ]

m <- glm(event ~ menostat + log(pnodes) + progrec, binomial, training,
         control = glm.control(epsilon = 1e-8))
risk <- predict(m, testing, type = "response")
called <- factor(ifelse(risk > 0.4, "yes", "no"))
cm <- confusionMatrix(called, testing$event, positive = "yes")
curve <- roc(testing$event, risk, quiet = TRUE)
area <- auc(curve)
