# Watches `Rscript script`, and afterwards answers questions about what it left. R reads this at
# its start, through R_TESTS, so the script itself runs at top level, after the user's profile.
Sys.unsetenv(c("R_TESTS", "RPARITY_FOLDER"))
start <- readRDS(in_folder("start.rds"))
unlink(in_folder("start.rds"))
require_version(start$least_version)
statements <- parse(start$script, keep.source = FALSE)
places <- attr(parse(start$script, keep.source = TRUE), "srcref")

finished <- 0
before <- start$data
assigned <- list() # where each variable last changed, in that order; for a frame also by column
states <- list() # of the stream, after each statement that moved it
serving <- FALSE

globals <- function() as.list(globalenv(), all.names = TRUE)

# Within braces, that is the last line that begins with the name.
line_of <- function(name, place) {
  code <- sub("^[[:space:]]+", "", as.character(place), useBytes = TRUE)
  rest <- substring(iconv(code, to = "ASCII", sub = "x"), nchar(name) + 1)
  assigns <- startsWith(code, name) & grepl("^([[$].*)? *<-", rest)
  place[[1]] + max(1L, which(assigns)) - 1L
}

note_changes <- function(place, drawn = NULL) {
  now <- globals()
  is_changed <- function(name) !name %in% names(before) || !identical(before[[name]], now[[name]])
  changed <- Filter(is_changed, setdiff(ls(globalenv(), all.names = TRUE), ".Random.seed"))
  for (name in changed) {
    old <- before[[name]]
    new <- now[[name]]
    line <- line_of(name, place)
    by_column <- vapply(if (is.data.frame(new)) names(new), function(column) {
      is_kept <- is.data.frame(old) && identical(.subset2(old, column), .subset2(new, column))
      earlier <- assigned[[name]]$columns[column]
      if (is_kept && isTRUE(earlier > 0)) unname(earlier) else line
    }, 0L)
    assigned[[name]] <<- NULL
    assigned[[name]] <<- list(line = line, columns = by_column, stream = drawn)
  }
  before <<- now
}

# The number of the stream's new state, if the statement moved it.
note_stream <- function() {
  state <- globalenv()$.Random.seed
  if (is.null(state) || identical(list(state), states[length(states)])) return(NULL)
  states[[length(states) + 1]] <<- state
  length(states)
}

# The next uniform from each state. A draw while the script runs would move the generator's
# unsaved copy of the state, from which a forest breaks its ties.
next_draws <- function() {
  last <- globalenv()$.Random.seed
  draws <- vapply(states, function(state) {
    assign(".Random.seed", state, globalenv())
    stats::runif(1)
  }, 0)
  if (length(draws) && !is.null(last)) {
    assign(".Random.seed", last, globalenv())
    sample.int(1, 0) # loads it
  }
  draws
}

announce <- function(place) send(as.integer(place)[c(1, 3)], "lines.rds")

after_statement <- function(code, ...) {
  if (serving) return(FALSE)
  # Under options(error = ) R goes on after a statement that failed, and does not call this for it.
  to_come <- statements[seq_along(statements) > finished]
  finished <<- finished + Position(function(own) identical(own, code), to_come, nomatch = 1)
  drawn <- note_stream()
  note_changes(places[[finished]], drawn)
  if (finished == length(statements)) serve()
  announce(places[[finished + 1]])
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
  scope$newdata <- question$frames$newdata
  run(question$preparation, scope)
  list(answers = answers(question, scope))
}

about_value <- function(question) {
  value <- value_of(question$code, globalenv())
  if (inherits(value, as.character(question$left_out))) return(list(value = opaque(value)))
  list(value = plain(value))
}

reply <- function(question) {
  switch(question$about,
    value = about_value(question),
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

has_python <- function() .Platform$OS.type != "unix" || tools::pskill(start$python, 0)

serve <- function() {
  serving <<- TRUE
  before <<- NULL
  while (sink.number()) sink()
  values <- Filter(Negate(is.function), globals())
  variables <- assigned[setdiff(intersect(names(assigned), names(values)), counters(statements))]
  draws <- next_draws()
  for (place in seq_along(variables)) {
    state <- variables[[place]]$stream
    if (length(state)) variables[[place]]$stream <- c(0, draws)[state + 0:1]
  }
  names(variables) <- as_utf8(names(variables))
  packages <- setdiff(.packages(), c("base", getOption("defaultPackages")))
  versions <- versions_of(sort(packages, method = "radix"))
  send(list(variables = variables, draws = draws, versions = versions), "ready.rds")
  idle <- 0
  while (dir.exists(folder) && has_python()) {
    if (file.exists(in_folder("question.rds"))) {
      question <- readRDS(in_folder("question.rds"))
      unlink(in_folder("question.rds"))
      send(isolated_reply(question), "reply.rds")
      idle <- 0
    }
    idle <- idle + 1
    Sys.sleep(if (idle < 200) 0.005 else 0.05)
  }
  if (!has_python()) unlink(start$root, recursive = TRUE)
  base::quit("no", runLast = FALSE)
}

leave <- function(save = "default", status = 0, runLast = TRUE) {
  if (serving) stop("an expression may not end R", call. = FALSE)
  if (status != 0) base::quit("no", status, runLast = FALSE)
  drawn <- note_stream()
  note_changes(places[[finished + 1]], drawn)
  serve()
}

# In Autoloads the data outlive a script's opening rm(list = ls()).
list2env(c(list(quit = leave, q = leave, .Last = serve), start$data), as.environment("Autoloads"))
list2env(start$data, globalenv())
options(device = function(...) grDevices::pdf(NULL))
if (length(statements)) announce(places[[1]])
addTaskCallback(after_statement)
