# Watches `Rscript script`, and afterwards answers questions about what it left. R reads this at
# its start, through R_TESTS, so the script itself runs at top level, after the user's profile.
Sys.unsetenv(c("R_TESTS", "RPARITY_FOLDER"))
start <- readRDS(in_folder("start.rds"))
require_version(start$least_version)
statements <- parse(start$script, keep.source = TRUE)
first_lines <- vapply(attr(statements, "srcref"), function(place) place[[1]], 0L)

finished <- 0
before <- start$data
lines <- list() # for each variable the line that last changed it; for a frame also by column
draws <- list() # the next uniform, after each line that moved the stream
stream <- NULL
serving <- FALSE

globals <- function() as.list(globalenv(), all.names = TRUE)

note_changes <- function(line) {
  now <- globals()
  for (name in setdiff(names(now), ".Random.seed")) {
    old <- before[[name]]
    new <- now[[name]]
    if (name %in% names(before) && identical(old, new)) next
    columns <- if (is.data.frame(new)) names(new)
    by_column <- vapply(columns, function(column) {
      is_kept <- is.data.frame(old) && identical(.subset2(old, column), .subset2(new, column))
      earlier <- lines[[name]]$columns[column]
      if (is_kept && isTRUE(earlier > 0)) unname(earlier) else line
    }, 0L)
    lines[[name]] <<- list(line = line, columns = by_column)
  }
  before <<- now
}

note_stream <- function(line) {
  seed <- globalenv()$.Random.seed
  if (is.null(seed) || identical(seed, stream)) return()
  stream <<- seed
  draws[[as.character(line)]] <<- stats::runif(1)
  assign(".Random.seed", seed, globalenv())
}

after_statement <- function(...) {
  if (serving) return(FALSE)
  finished <<- finished + 1
  note_changes(first_lines[[finished]])
  note_stream(first_lines[[finished]])
  if (finished == length(statements)) serve()
  send(first_lines[[finished + 1]], "line.rds")
  TRUE
}

# The counters of loops start at 1 here and at 0 in Python, so they are not worth comparing.
counters <- function(code) {
  if (!is.call(code) && !is.expression(code)) return(NULL)
  own <- if (is.call(code) && identical(code[[1]], quote(`for`))) as.character(code[[2]])
  is_function <- is.call(code) && identical(code[[1]], quote(`function`))
  if (!is_function) c(own, unlist(lapply(Filter(is.call, as.list(code)), counters)))
}

# The script's own frame, if it has one with these values, since some models insist on its types.
twin_of <- function(sent) {
  is_same <- function(own, column) {
    isTRUE(all.equal(as.vector(own), as.vector(column), check.attributes = FALSE))
  }
  for (own in Filter(is.data.frame, globals())) {
    is_like <- nrow(own) == nrow(sent) && all(names(sent) %in% names(own))
    if (is_like && all(mapply(is_same, unclass(own)[names(sent)], sent))) return(own)
  }
  sent
}

about_model <- function(question) {
  model <- value_of(question$code, globalenv())
  prepare_for_probes()
  # The engine's package comes first, whatever the script has attached since.
  scope <- globalenv()
  for (package in as.character(question$packages)) {
    library(package, character.only = TRUE)
    scope <- list2env(as.list(as.environment(paste0("package:", package))), parent = scope)
  }
  data <- question$frames$data
  for (name in intersect(as.character(question$factors), names(data))) {
    data[[name]] <- factor(data[[name]])
  }
  scope <- list2env(list(m = model, data = twin_of(data)), parent = scope)
  list(answers = answers(question, scope))
}

reply <- function(question) {
  switch(question$about,
    value = list(value = plain(value_of(question$code, globalenv()))),
    printed = list(texts = printed(question$code, globalenv())),
    model = about_model(question)
  )
}

# No question may change the answer to another, so each gets a copy of the process. Where there is
# no fork, or Java would not survive one, the variables, stream and options are put back.
isolated_reply <- function(question) {
  attempt <- function() tryCatch(reply(question), error = failure)
  if (.Platform$OS.type == "unix" && !isNamespaceLoaded("rJava")) {
    found <- parallel::mccollect(parallel::mcparallel(attempt(), mc.set.seed = FALSE))[[1]]
    return(if (is.list(found)) found else list(error = "R crashed"))
  }
  variables <- globals()
  settings <- options()
  on.exit({
    rm(list = setdiff(names(globals()), names(variables)), envir = globalenv())
    list2env(variables, globalenv())
    options(settings)
  })
  attempt()
}

is_wanted <- function() {
  dir.exists(folder) && (.Platform$OS.type != "unix" || tools::pskill(start$python, 0))
}

serve <- function() {
  serving <<- TRUE
  before <<- NULL
  while (sink.number()) sink()
  values <- Filter(Negate(is.function), globals())
  shown <- setdiff(intersect(names(lines), names(values)), counters(statements))
  packages <- setdiff(.packages(), c("base", getOption("defaultPackages")))
  versions <- versions_of(sort(packages, method = "radix"))
  send(list(variables = lines[shown], draws = draws, versions = versions), "ready.rds")
  while (is_wanted()) {
    for (name in list.files(folder, "^question-.*rds$")) {
      question <- readRDS(in_folder(name))
      unlink(in_folder(name))
      send(isolated_reply(question), sub("question", "reply", name))
    }
    Sys.sleep(0.01)
  }
  unlink(folder, recursive = TRUE)
  base::quit("no", runLast = FALSE)
}

leave <- function(save = "default", status = 0, runLast = TRUE) {
  if (serving) stop("an expression may not end R", call. = FALSE)
  if (status != 0) base::quit("no", status, runLast = FALSE)
  note_changes(first_lines[[finished + 1]])
  serve()
}

# In Autoloads the data outlive a script's opening rm(list = ls()).
list2env(c(list(quit = leave, q = leave, .Last = serve), start$data), as.environment("Autoloads"))
list2env(start$data, globalenv())
options(device = function(...) grDevices::pdf(NULL))
if (length(statements)) send(first_lines[[1]], "line.rds")
addTaskCallback(after_statement)
