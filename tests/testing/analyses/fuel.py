import numpy as np

from rparity import datasets
from rparity.base import cut, factor, rnorm, sample, set_seed
from rparity.randomforest import randomForest
from rparity.stats import lm

cars = datasets.mtcars()[["mpg", "cyl", "hp", "wt", "am"]].copy()
cars["am"] = factor(cars["am"], labels=["automatic", "manual"])
cars["power"] = cut(cars["hp"], [0, 100, 200, np.inf], labels=["low", "middle", "high"])
means = cars.groupby("power", observed=False)["mpg"].mean()

set_seed(11)
cars["wt"] += rnorm(len(cars), sd=0.01)
fold = sample(np.resize([1, 2, 3, 4], len(cars)))
rmse = []
for k in range(1, 5):
    held_out = cars[fold == k]
    part = randomForest("mpg ~ .", cars[fold != k], ntree=20)
    rmse.append(np.sqrt(np.mean((part.predict(held_out) - held_out["mpg"]) ** 2)))

forest = randomForest("mpg ~ .", cars, ntree=30, nodesize=5)
error = forest.predict() - cars["mpg"]
misjudged = cars.index[abs(error) > 3]
line = lm("mpg ~ wt + am", cars)
fit_summary = line.summary()
print(*misjudged, sep="\n")
