# Writes the .rds and .RData files that the tests read. Run from the project's root.
source("scripts/without_code.R")

typed <- data.frame(
  number = c(1.5, NA, -3), whole = c(1L, NA, 3L), flag = c(TRUE, NA, FALSE),
  text = c("é", NA, "NA"), group = factor(c("b", NA, "a"), c("b", "a", "unused")),
  rank = ordered(c("low", "high", NA), c("low", "high")),
  day = as.Date(c("2020-01-31", NA, "1969-12-31")),
  moment = as.POSIXct(c("2020-01-31 10:30:00", NA, "2021-06-01 00:00:01"), tz = "UTC")
)
dressed <- data.frame(
  series = ts(c(4.5, NA, 6), start = 2000), counts = ts(c(4L, NA, 6L), start = 2),
  labels = as.character(c(0.1 + 0.2, 1e5, NA)), ids = as.character(c(100000L, NA, 7L))
)
dressed$scaled <- scale(c(u = 1, v = 5, w = 6))
saveRDS(dressed, "tests/fixtures/files/dressed.rds")
# 5000000000, NA and -2, as the package bit64 stores them.
bits <- readBin(writeBin(c(705032704L, 1L, 0L, NA, -2L, -1L), raw()), "double", 3)
long <- data.frame(id = 1:3)
long$id <- structure(bits, class = "integer64")
saveRDS(long, "tests/fixtures/files/integer64.rds")
unfit <- function(name, values) {
  frame <- data.frame(id = 1:2)
  frame$odd <- values
  saveRDS(frame, sprintf("tests/fixtures/files/%s.rds", name))
}
unfit("matrix", diag(2))
unfit("nested", head(iris, 2))
unfit("POSIXlt", as.POSIXlt(c("2020-01-31", "2020-02-01"), tz = "UTC"))
saveRDS(data.frame(odd = 1, odd = 2, check.names = FALSE), "tests/fixtures/files/twice.rds")
named <- head(mtcars, 3)
chosen <- iris[c(51, 2), ]
tibble_like <- structure(head(iris, 2), class = c("tbl_df", "tbl", "data.frame"))
not_a_frame <- 1:3
saveRDS(typed, "tests/fixtures/files/typed.rds")
own_function <- function(x) x + 1
save(
  named, own_function, chosen, tibble_like, not_a_frame,
  file = "tests/fixtures/files/several.RData"
)

# One workspace in every form, with all that R can store.
path <- function(name) file.path("tests/fixtures/files", name)
coded <- data.frame(y = c(1, 2, 4, 3, 7, 9), g = gl(3, 2), h = gl(2, 1, 6))
contrasts(coded$g) <- contr.sum(3)
contrasts(coded$h) <- "contr.helmert"
compiled <- compiler::cmpfun(function(x, n = 2) for (i in x) if (i > n) stop("never run"))
everything <- new.env()
local(envir = everything, {
  frames <- list(train = structure(coded, code = compiled, bytes = as.raw(1:3)), test = typed)
  code <- compiled
  place <- list2env(list(x = 1), parent = asNamespace("stats"))
  place$self <- place
  s4 <- methods::setClass("Point", list(x = "numeric"), where = globalenv())(x = 2.5)
  pointer <- methods::new("externalptr")
  builtin <- sum
  model_formula <- stats::as.formula("y ~ log(x)", globalenv())
  test <- structure(list(p.value = 0.25), class = "htest")
  values <- list(
    NULL, TRUE, 7L, pi, "a \"b\"\n?", 1i, as.raw(c(0, 255)), 3:1, as.character(1:2), sort(c(2, 1)),
    c(a = 1, b = NA), c(Inf, NaN), as.Date("9999-12-31"), addNA(c("a", NA)), character(0)
  )
  partly_named <- list(a = 1, 2, a = 3)
  grid <- matrix(1:4, 2, dimnames = list(c("r", "s"), c("c", "d")))
  cube <- array(1:8, c(2, 2, 2))
  counts <- table(cyl = mtcars$cyl, am = mtcars$am)
})
forms <- list(
  gzip = list(), bzip2 = list(compress = "bzip2"), xz = list(compress = "xz"),
  plain = list(compress = FALSE), version2 = list(version = 2),
  ascii = list(ascii = TRUE, compress = TRUE)
)
for (form in names(forms)) {
  file <- path(sprintf("everything-%s.RData", form))
  do.call(save, c(list(list = ls(everything), envir = everything, file = file), forms[[form]]))
}
saveRDS(coded, path("coded.rds"), compress = "zstd")
writeBin(serialize(coded, NULL, xdr = FALSE), path("coded-little-endian.rds"))
writeBin(serialize(coded, NULL, ascii = NA), path("coded-hexadecimal.rds"))

unmarked <- function(...) rawToChar(as.raw(c(...)))
texts <- data.frame(
  town = unmarked(0x4b, 0xc3, 0xb6, 0x6c, 0x6e), marked = iconv("é", "UTF-8", "latin1")
)
saveRDS(texts, path("unmarked-utf8.rds"), version = 2)
saveRDS(data.frame(y = 1, note = unmarked(0x63, 0x61, 0x66, 0xe9)), path("unmarked-latin1.rds"))
saveRDS(1:2e9, path("long-sequence.rds"))

calls <- expression(
  lm(formula = d$y ~ d[[2]] + x@s, data = d[d$x > 0 & !is.na(d$y), c("a", "b")], subset = -(1:3)),
  f(function(x, y = 2) {
    x <- y
    if (x) 1 else 2
  }, stats::na.omit, (g)(1), a %o% b, x || y, NA_real_, 1e-20, 100000, 5L, `a b` = 'q"')
)
built <- list(
  call("*", quote(a + b), 2), call("-", 1, quote(a - b)), call("^", -1, 2), call("-", quote(a + b)),
  call("f", 1:3, c(1, 2, 3), c(a = 1.5, b = 2), list(1, z = "x"), c(TRUE, NA), numeric(0), c(2L, 5L))
)
calls <- c(as.list(calls), built, reformulate(paste0("x", 1:2000), "y", env = globalenv()))
saveRDS(calls, path("calls.rds"), compress = "xz")

# Models whose formulas keep constants, and ones that cannot be loaded.
cars <- mtcars[c("mpg", "wt", "hp", "disp", "cyl", "qsec")]
k <- 3
fit <- function(text, ...) lm(as.formula(text, globalenv()), cars, ...)
models <- list(
  constants = fit("mpg ~ poly(wt, hp, degree = 2) + splines::ns(disp, df = k) + scale(qsec) +
    C(factor(cyl), sum)", model = FALSE),
  local = local({
    breaks <- c(0, 100, 200, 400)
    lm(mpg ~ cut(hp, breaks), mtcars[1:20, ])
  }),
  inlined = do.call(lm, list(mpg ~ wt, mtcars, weights = mtcars$hp)),
  times = lm(y ~ as.numeric(t), data.frame(y = c(1, 2, 4), t = .POSIXct(1e9 + 1:3 * 1e5, "UTC"))),
  foreign = fit("mpg ~ gamma(wt)"),
  dollar = lm(cars$mpg ~ cars$wt),
  heir = structure(fit("mpg ~ wt"), class = c("rlm", "lm")),
  malformed = structure(list(coefficients = "none"), class = "lm"),
  data = head(cars, 2)
)
models$inlined$call[[1]] <- function(...) NULL # in place of the code of lm, which is under the GPL
saveRDS(models, path("models.rds"), compress = "xz")

# The example of docs/r-files.md.
m <- glm(am ~ scale(wt), binomial, mtcars)
study <- list(model = m, test = head(mtcars, 2), helper = function(x) x)
saveRDS(without_code(study), "tests/fixtures/docs/study.rds", compress = "xz")

# A trained model with pre-processing.
set.seed(1)
trained <- caret::train(
  stats::as.formula("mpg ~ wt + factor(cyl)", globalenv()), mtcars,
  method = "rpart", preProcess = c("center", "scale"), trControl = caret::trainControl("cv", 3)
)
saveRDS(without_code(trained), path("train.rds"), compress = "xz")
