# Runs the dplyr spellings for compare_peers.py. Usage: Rscript peers.R FOLDER
# For each NAME.R there, the tables are NAME.input and NAME.other, and the result is NAME.result or NAME.error.

suppressPackageStartupMessages(library(dplyr))
options(arrow.use_altrep = FALSE, warn = -1)
invisible(Sys.setlocale("LC_COLLATE", "C")) # text compares by bytes

# An aggregate that skips nulls, and is null with no values.
skipping <- function(f, x) if (all(is.na(x))) x[NA_integer_] else f(x[!is.na(x)])

# A cumulative function that is null on a null row, and carries on.
running <- function(f, x) replace(x, !is.na(x), f(x[!is.na(x)]))

# Sorts each group within the rows that it owns.
sort_groups <- function(table, keys, ...) mutate(table, arrange(pick(everything()), ...), .by = all_of(keys))

for (script in Sys.glob(file.path(commandArgs(trailingOnly = TRUE), "*.R"))) {
  path <- function(extension) sub("R$", extension, script)
  input <- arrow::read_ipc_file(path("input"))
  other <- arrow::read_ipc_file(path("other"))
  tryCatch(
    arrow::write_ipc_file(eval(parse(script)), path("result")),
    error = function(error) writeLines(conditionMessage(error), path("error"))
  )
}
