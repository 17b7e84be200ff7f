# Writes the .rds and .RData files that the tests read. Run from the project's root.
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
