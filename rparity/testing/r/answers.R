# What bridge.R and script.R share. Each runs after this, in one environment of their own, and
# exchanges .rds files with Python in `folder`.
folder <- Sys.getenv("RPARITY_FOLDER")
in_folder <- function(name) file.path(folder, name)

# Python must never see half a file.
send <- function(value, name) {
  saveRDS(value, in_folder("partial"), version = 2, compress = FALSE)
  file.rename(in_folder("partial"), in_folder(name))
}

# In the C locale R leaves the bytes of UTF-8 unmarked.
as_utf8 <- function(texts) {
  if (!length(texts)) return(texts)
  Encoding(texts)[Encoding(texts) == "unknown" & validUTF8(texts)] <- "UTF-8"
  enc2utf8(texts)
}

failure <- function(condition) list(error = as_utf8(conditionMessage(condition)))

require_version <- function(least) {
  if (getRversion() < least) {
    stop("this is R ", getRversion(), ", and rparity needs ", least, " or later", call. = FALSE)
  }
}

versions_of <- function(packages) {
  found <- vapply(packages, function(package) format(utils::packageVersion(package)), "")
  c(R = format(getRversion()), found)
}

run <- function(code, scope) {
  result <- list(value = NULL, visible = FALSE)
  for (step in parse(text = code, keep.source = FALSE, encoding = "UTF-8")) {
    result <- withVisible(eval(step, scope))
  }
  result
}

printed <- function(code, scope) {
  as_utf8(utils::capture.output({
    result <- run(code, scope)
    if (result$visible) print(result$value)
  }))
}

value_of <- function(code, scope) {
  utils::capture.output(value <- run(code, scope)$value)
  value
}

# Probes are about R as it is installed, whatever a profile or a script has set.
prepare_for_probes <- function() {
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (nzchar(suppressWarnings(Sys.setlocale("LC_CTYPE", locale)))) break
  }
  for (locale in c("en_US.UTF-8", "C.UTF-8")) {
    if (nzchar(suppressWarnings(Sys.setlocale("LC_COLLATE", locale)))) break
  }
  Sys.setenv(LANGUAGE = "en")
  try(bindtextdomain(NULL), silent = TRUE) # which forgets the messages that were already translated
  if (capabilities("ICU")) icuSetCollate(locale = "root")
  options(
    width = 80, digits = 7, scipen = 0, OutDec = ".", max.print = 99999, useFancyQuotes = TRUE,
    show.signif.stars = TRUE, warn = -1
  )
  if (!exists("%||%")) { # base R has it since 4.4
    assign("%||%", function(x, y) if (is.null(x)) y else x, "Autoloads")
  }
}

answer <- function(kind, code, seed, scope) {
  set.seed(seed, "Mersenne-Twister", "Inversion", "Rejection")
  if (kind == "text") return(list(texts = printed(code, scope)))
  value <- value_of(code, scope)
  if (is.data.frame(value)) value <- as.matrix(value)
  width <- if (is.matrix(value)) ncol(value) else 1
  if (is.matrix(value)) value <- t(value)
  if (kind == "labels") return(list(texts = as_utf8(as.character(value))))
  list(numbers = as.double(unlist(value)), width = width)
}

answers <- function(question, scope) {
  lapply(question$probes, function(probe) {
    tryCatch(answer(probe$kind, probe$code, question$seed, scope), error = failure)
  })
}
