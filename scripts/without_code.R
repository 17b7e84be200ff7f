# A fitted model holds functions of R's packages, which are under the GPL and must not be committed.
# This gives the same object with every function emptied. Environments are changed in place.
without_code <- function(x, seen = new.env()) {
  if (is.environment(x) && !isS4(x)) {
    is_new <- is.null(seen[[format(x)]]) && !nzchar(environmentName(x))
    seen[[format(x)]] <- TRUE
    if (is_new) {
      for (name in ls(x, all.names = TRUE)) {
        x[[name]] <- tryCatch(without_code(x[[name]], seen), error = function(e) NULL)
      }
      without_code(parent.env(x), seen)
    }
    return(x)
  }
  if (is.function(x) && !is.primitive(x)) {
    return(as.function(alist(NULL), without_code(environment(x), seen)))
  }
  if (is.expression(x) || inherits(x, "{")) {
    return(expression())
  }
  parts <- attributes(x)
  if (is.call(x) && is.function(x[[1]])) {
    x[[1]] <- without_code(x[[1]], seen)
  }
  if (is.list(x) && !isS4(x)) {
    x <- lapply(unclass(x), without_code, seen)
    attributes(x) <- parts
  }
  for (name in names(parts)) {
    if (is.recursive(parts[[name]]) || isS4(parts[[name]]) || is.environment(parts[[name]])) {
      attr(x, name) <- without_code(parts[[name]], seen)
    }
  }
  x
}
