# Answers rparity's questions: Rscript bridge.R FOLDER FIRST.
# It reads FOLDER/questions.rds and writes FOLDER/<number>.rds for each, from the FIRST on.
local({
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (nzchar(suppressWarnings(Sys.setlocale("LC_CTYPE", locale)))) break
  }
  for (locale in c("en_US.UTF-8", "C.UTF-8")) {
    if (nzchar(suppressWarnings(Sys.setlocale("LC_COLLATE", locale)))) break
  }
  if (capabilities("ICU")) icuSetCollate(locale = "root")
  options(width = 80, useFancyQuotes = TRUE, warn = -1)

  as_column <- function(sent) {
    values <- sent$values
    values[is.nan(values)] <- NA
    switch(sent$kind,
      logical = as.logical(values),
      integer = as.integer(values),
      double = values,
      date = structure(values, class = "Date"),
      datetime = .POSIXct(values, tz = "UTC"),
      character = sent$levels[values],
      factor = structure(as.integer(values), levels = sent$levels, class = "factor"),
      ordered = structure(as.integer(values), levels = sent$levels, class = c("ordered", "factor"))
    )
  }

  as_frame <- function(sent) {
    rows <- if (length(sent$row_names)) sent$row_names else .set_row_names(sent$rows)
    structure(lapply(sent$columns, as_column), names = sent$names, row.names = rows,
              class = "data.frame")
  }

  run <- function(code) {
    result <- list(value = NULL, visible = FALSE)
    for (step in parse(text = code, keep.source = FALSE, encoding = "UTF-8")) {
      result <- withVisible(eval(step, globalenv()))
    }
    result
  }

  # Texts travel as codes of their distinct values, which is much faster to read.
  as_coded <- function(texts) {
    levels <- unique(texts[!is.na(texts)])
    list(levels = enc2utf8(levels), codes = as.double(match(texts, levels, nomatch = 0)))
  }

  answer <- function(kind, code, seed) {
    set.seed(seed, sample.kind = "Rejection")
    if (kind == "text") {
      return(as_coded(capture.output({
        result <- run(code)
        if (result$visible) print(result$value)
      })))
    }
    capture.output(value <- run(code)$value)
    if (is.data.frame(value)) value <- as.matrix(value)
    width <- if (is.matrix(value)) ncol(value) else 1
    if (is.matrix(value)) value <- t(value)
    if (kind == "labels") return(as_coded(as.character(value)))
    list(numbers = as.double(unlist(value)), width = as.double(width))
  }

  failure <- function(condition) list(error = enc2utf8(conditionMessage(condition)))

  # Base R has this only since 4.4.
  if (!exists("%||%")) attach(list(`%||%` = function(x, y) if (is.null(x)) y else x), name = "or")

  reply <- function(question) {
    if (getRversion() < question$least_version) {
      stop("this is R ", getRversion(), ", and rparity needs ", question$least_version, " or later")
    }
    for (package in question$packages) {
      loaded <- tryCatch(library(package, character.only = TRUE), error = failure)
      if (is.list(loaded)) return(c(loaded, package = package))
    }
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    RNGkind(sample.kind = "Rejection")
    for (frame in question$frames) assign(frame$name, as_frame(frame), globalenv())
    capture.output(run(question$code))
    answers <- lapply(seq_along(question$kinds), function(i) {
      tryCatch(answer(question$kinds[i], question$codes[i], question$seed), error = failure)
    })
    versions <- vapply(question$packages, function(p) format(packageVersion(p)), "")
    list(answers = answers, versions = c(format(getRversion()), unname(versions)))
  }

  arguments <- commandArgs(trailingOnly = TRUE)
  in_folder <- function(name) file.path(arguments[1], paste0(name, ".rds"))
  questions <- readRDS(in_folder("questions"))
  for (number in seq(as.integer(arguments[2]), length(questions))) {
    result <- tryCatch(suppressMessages(reply(questions[[number]])), error = failure)
    saveRDS(result, in_folder("partial"), version = 2, compress = FALSE)
    file.rename(in_folder("partial"), in_folder(number))
  }
})
