# Any value as vectors, data frames and lists alone. A list with a class keeps only the mark
# "result", and what has no such form becomes its class's name, marked "opaque".
known_classes <- c("ordered", "factor", "table", "Date", "POSIXct", "POSIXt", "difftime")
bookkeeping <- c("call", "terms", "data.name", "na.action")
deepest_result <- 3

opaque <- function(value) structure(class(value)[1], class = "opaque")

plain <- function(value, results_above = 0) {
  if (is.null(value)) return(NULL)
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (inherits(value, "integer64")) value <- as.double(value)
  if (is.language(value)) return(structure(as_utf8(deparse1(value)), class = "code"))
  if (is.data.frame(value)) return(plain_frame(value))
  if (is.atomic(value) && !is.complex(value) && !is.raw(value)) return(plain_vector(value))
  is_result <- is.object(value) && !inherits(value, c("list", "AsIs", "by", "listof"))
  if (typeof(value) == "S4") value <- attributes(value)[methods::slotNames(value)]
  if (!is.list(value) || results_above + is_result > deepest_result) return(opaque(value))
  parts <- lapply(unclass(value), identity)
  attributes(parts) <- list(names = names(parts))
  if (!is.null(names(parts))) names(parts) <- as_utf8(names(parts))
  is_result <- is_result && any(nzchar(names(parts)))
  if (is_result) parts <- parts[!names(parts) %in% bookkeeping]
  structure(lapply(parts, plain, results_above + is_result), class = if (is_result) "result")
}

plain_vector <- function(value) {
  kept <- attributes(value)[intersect(c("dim", "dimnames", "names"), names(attributes(value)))]
  kept <- rapply(as.list(kept), as_utf8, "character", how = "replace")
  if (is.factor(value)) kept$levels <- as_utf8(levels(value))
  if (inherits(value, "difftime")) kept$units <- units(value)
  if (inherits(value, known_classes)) kept$class <- intersect(class(value), known_classes)
  attributes(value) <- NULL
  if (is.character(value)) value <- as_utf8(value)
  attributes(value) <- kept
  value
}

plain_frame <- function(frame) {
  columns <- lapply(unclass(frame), function(column) {
    is_nested <- is.list(column) && !inherits(column, c("data.frame", "POSIXlt"))
    if (is_nested || is.complex(column) || is.raw(column)) {
      column <- vapply(column, function(cell) toString(format(cell)), "")
    }
    plain(column)
  })
  rows <- attr(frame, "row.names")
  structure(
    columns,
    names = as_utf8(as.character(names(frame))),
    row.names = if (is.character(rows)) as_utf8(rows) else rows,
    class = "data.frame"
  )
}
