import numpy as np

from rparity.base import factor, read_csv, runif, sample, set_seed, table
from rparity.rpart import rpart, rpart_control
from rparity.stats import glm

d = read_csv("titanic.csv", stringsAsFactors=True)
d = d.loc[d["Age"].notna(), ["Survived", "Pclass", "Sex", "Age", "Fare"]]
d["Pclass"] = factor(d["Pclass"], levels=[3, 2, 1])

set_seed(2024)
noise = runif(len(d))
idx = sample(d.index, 500)
train = d.loc[idx]
test = d.drop(idx)

ctrl = rpart_control(cp=0.005, minsplit=20)
tree = rpart("Survived ~ .", train, method="class", control=ctrl)
best_cp = tree.cptable.loc[tree.cptable["xerror"].idxmin(), "CP"]
pruned = tree.prune(cp=best_cp)

m = glm("Survived ~ Pclass + Sex + Age", train, family="binomial")
odds_ratios = np.exp(m.coef())
chance = m.predict(test, type="response")
predicted = np.where(chance > 0.5, 1, 0)
confusion = table(predicted=predicted, actual=test["Survived"])
accuracy = np.diag(confusion).sum() / np.sum(confusion)
print(accuracy)
