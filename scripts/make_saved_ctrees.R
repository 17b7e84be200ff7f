# Writes the ctrees that tests/core/conditional/test_from_r.py loads, with R's answers for them.
# Rscript scripts/make_saved_ctrees.R
library(survival)
source("scripts/without_code.R")

d <- transform(airquality, Month = factor(Month, 4:9), Week = ordered(Day %/% 8), Hot = Temp > 80)
d <- transform(d, Heat = factor(Hot), Place = c("east", "west")[Day %% 2 + 1])[c(TRUE, FALSE), ]
w <- d$Day %% 3
set.seed(1)
models <- list(
  party_surrogates = party::ctree(
    Wind ~ Ozone + log(Temp) + Week + Month, d,
    weights = w, scores = list(Week = c(1, 2, 4, 8)),
    controls = party::ctree_control(maxsurrogate = 1, mincriterion = 0.5, teststat = "max")
  ),
  party_several = party::ctree(Wind + Temp ~ Month + Hot, d),
  party_survival = party::ctree(Surv(Temp, Day > 5) ~ Month + Wind, d),
  partykit_gaps = partykit::ctree(Heat ~ Ozone + Month + Week, d, alpha = 0.5, maxsurrogate = 1),
  partykit_several = partykit::ctree(Wind + Temp ~ Month + Day, d, multiway = TRUE),
  partykit_subtree = partykit::ctree(Temp ~ Month + Wind, d, alpha = 0.5)[3],
  partykit_of_rpart = partykit::as.party(
    rpart::rpart(Wind ~ Week + Place + scale(Temp) + Hot, d, minsplit = 10, maxdepth = 3)
  )
)
answers <- lapply(models, function(m) {
  set.seed(1)
  # partykit drops incomplete rows unless the levels are exactly those that it kept.
  new <- if (isS4(m)) d else droplevels(d)
  list(text = capture.output(print(m)), nodes = unname(predict(m, new, type = "node")))
})
saved <- list(data = d, models = lapply(models, without_code), answers = answers)
saveRDS(saved, "tests/fixtures/core/conditional/saved.rds", compress = "xz")
