# data.table or collapse, with the same requests as session.py. A spelling is R code; `t` is the input table.
# Usage: Rscript r_worker.R PACKAGE

arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[[1]]
threads <- length(parallel::mcaffinity())

suppressPackageStartupMessages({
  library(bit64)
  library(data.table)
  library(package, character.only = TRUE)
})
setDTthreads(threads)
if (package == "collapse") set_collapse(nthreads = threads, sort = FALSE, na.rm = FALSE, verbose = 0)
# No index may survive a call, and no vector may stay in Arrow's layout until a call first touches it.
options(datatable.auto.index = FALSE, arrow.use_altrep = FALSE)

tables <- new.env()
answer <- NULL

# The same columns in a new table, which `:=` can extend without touching the input.
shallow <- function(table) setDT(c(table))

# collapse groups fastest by a bare vector, above all a factor.
keys_of <- function(...) if (...length() == 1) ..1 else list(...)

# data.table prefixes the clashing columns of `i`. This gives them back their names, and marks the others.
name_right <- function(joined) {
  clashing <- sub("^i[.]", "", grep("^i[.]", names(joined), value = TRUE))
  setnames(joined, c(clashing, sprintf("i.%s", clashing)), c(sprintf("%s_right", clashing), clashing))
}

actions <- list(
  start = function() as.character(packageVersion(package)),
  load = function(name, path) {
    table <- as.data.table(arrow::read_ipc_file(path, mmap = FALSE))
    if (package == "collapse" && anyNA(table)) set_collapse(na.rm = TRUE)
    assign(if (name == "input") "t" else name, table, envir = tables)
    gc()
    TRUE
  },
  call = function(code) {
    parsed <- parse(text = code)
    start <- Sys.time()
    answer <<- eval(parsed, new.env(parent = tables))
    as.numeric(Sys.time() - start, units = "secs")
  },
  drop = function() {
    answer <<- NULL
    gc(full = FALSE) # a full collection visits every string of the input, for seconds
    TRUE
  },
  trim = function() TRUE, # a collection already returns large vectors to the system
  save = function(path) {
    arrow::write_ipc_file(do.call(arrow::arrow_table, c(answer)), path, compression = "uncompressed")
    TRUE
  }
)

requests <- file("stdin", "r")
while (length(line <- readLines(requests, n = 1))) {
  request <- jsonlite::fromJSON(line)
  reply <- tryCatch(
    list(value = do.call(actions[[request$action]], request$arguments)),
    error = function(error) list(error = conditionMessage(error))
  )
  writeLines(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = NA))
  flush(stdout())
}
