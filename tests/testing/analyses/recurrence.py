import numpy as np

from rparity import datasets
from rparity.base import factor, relevel, sample, set_seed, table
from rparity.caret import confusionMatrix, createDataPartition
from rparity.proc import auc, roc
from rparity.stats import chisq_test, glm, glm_control, t_test

d = datasets.GBSG2()
d = d[d["time"] > 30].copy()
d["event"] = factor(d["cens"], labels=["no", "yes"])
d["menostat"] = relevel(d["menostat"], "Post")

size_test = t_test("tsize ~ event", d)
by_therapy = table(d["horTh"], d["event"])
therapy_test = chisq_test(by_therapy)

set_seed(7)
pilot = sample(d["age"], 20)
in_train = createDataPartition(d["event"], p=0.7, list=False)
training = d.loc[in_train]
testing = d.drop(in_train)

formula = "event ~ menostat + log(pnodes) + progrec"
m = glm(formula, training, family="binomial", control=glm_control(epsilon=1e-8))
risk = m.predict(testing, type="response")
called = factor(np.where(risk > 0.4, "yes", "no"))
cm = confusionMatrix(called, testing["event"], positive="yes")
curve = roc(testing["event"], risk, quiet=True)
area = auc(curve)
