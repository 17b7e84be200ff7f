# Writes the .rds and .RData files that the tests read. Run from the project's root.
typed <- data.frame(
  number = c(1.5, NA, -3), whole = c(1L, NA, 3L), flag = c(TRUE, NA, FALSE),
  text = c("é", NA, "NA"), group = factor(c("b", NA, "a"), c("b", "a", "unused")),
  rank = ordered(c("low", "high", NA), c("low", "high")),
  day = as.Date(c("2020-01-31", NA, "1969-12-31")),
  moment = as.POSIXct(c("2020-01-31 10:30:00", NA, "2021-06-01 00:00:01"), tz = "UTC")
)
named <- head(mtcars, 3)
chosen <- iris[c(51, 2), ]
tibble_like <- structure(head(iris, 2), class = c("tbl_df", "tbl", "data.frame"))
not_a_frame <- 1:3
saveRDS(typed, "tests/fixtures/files/typed.rds")
save(named, chosen, tibble_like, not_a_frame, file = "tests/fixtures/files/several.RData")
