# Answers the questions in questions.rds, from the one whose number is the argument on, and
# writes <number>.rds for each.
reply <- function(question) {
  require_version(question$least_version)
  packages <- as.character(question$packages)
  for (package in packages) {
    loaded <- tryCatch(library(package, character.only = TRUE), error = failure)
    if (is.list(loaded)) return(c(loaded, package = package))
  }
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  RNGkind("Mersenne-Twister", "Inversion", "Rejection")
  list2env(question$frames, globalenv())
  value_of(question$code, globalenv())
  list(answers = answers(question, globalenv()), versions = versions_of(packages))
}

prepare_for_probes()
options(na.action = "na.omit", contrasts = c(unordered = "contr.treatment", ordered = "contr.poly"))
questions <- readRDS(in_folder("questions.rds"))
for (number in seq(as.integer(commandArgs(trailingOnly = TRUE)), length(questions))) {
  result <- tryCatch(suppressMessages(reply(questions[[number]])), error = failure)
  send(result, paste0(number, ".rds"))
}
