"""R's functions that are no statistics, and whose job it is to replace them."""

import re

_DATA = """
    abs aggregate all all.equal any anyDuplicated anyNA aperm append apply array as.array
    as.character as.data.frame as.Date as.double as.integer as.list as.logical as.matrix as.numeric
    as.ordered as.POSIXct as.table as.vector attach attr attributes by c cbind ceiling character
    choose colMeans colnames colSums combn complete.cases cos crossprod cummax cummin cumprod cumsum
    data.frame data.matrix det detach diag diff difftime dim dimnames do.call drop duplicated exp
    expm1 factorial findInterval floor grep grepl gsub head identical ifelse integer intersect
    is.character is.data.frame is.element is.factor is.finite is.infinite is.logical is.na is.nan
    is.null is.numeric isTRUE lapply length lengths levels list log log10 log1p log2 logical
    lower.tri mapply match matrix max max.col merge min na.omit names nchar ncol NCOL nlevels nrow
    NROW numeric order outer pmax pmin prod range rank rbind regmatches rep rep_len replace reshape
    rev row.names rowMeans rownames rowSums sapply seq seq.int seq_along seq_len setdiff setNames
    sign sin solve sort split sqrt stack str strftime strptime strsplit sub subset substr substring
    sum sweep t tabulate tail tan tapply tolower toupper transform trimws trunc unclass union unique
    unlist unname upper.tri vapply vector View weighted.mean which which.max which.min with within
    write.csv write.csv2 write.table ave Filter Map Reduce class typeof
    across add_column all_of anti_join any_of arrange as_tibble as.tibble between bind_cols
    case_when coalesce contains count desc distinct drop_na ends_with everything filter first
    full_join gather glimpse group_by if_else inner_join lag last lead left_join mutate mutate_all
    mutate_at mutate_if n n_distinct na_if pivot_longer pivot_wider pull recode relocate rename
    replace_na right_join row_number rowwise select select_if semi_join separate slice slice_head
    slice_max slice_min spread starts_with summarise summarise_all summarize tally tibble transmute
    bind_rows tribble ungroup unite unnest melt dcast data.table as.data.table fread fwrite setDT
    read_excel read.xlsx write_csv read_sas read_dta read_sav ymd dmy mdy year month day
    str_[a-z_]+ fct_[a-z_]+ map(2|_[a-z]+)?
"""
_PICTURES = """
    abline arrows axis barplot box boxplot colorRampPalette curve dev.new dev.off grid hist image
    jpeg layout legend lines matplot mosaicplot mtext pairs par pdf pie png points polygon rainbow
    rect rgb rug segments svg tiff title aes aes_string annotate ggplot ggsave ggtitle grid.arrange
    guides labs qplot theme xlab xlim ylab ylim corrplot plot text
    (geom|scale|theme|coord|facet|element|stat|position)_[a-z_0-9]+
"""
_LANGUAGE = """
    assign basename cat commandArgs dir.create dirname exists file.exists file.path formatC gc get
    getwd invisible list.files message options paste paste0 print proc.time q quit readLines return
    rm sessionInfo setwd sink sprintf stop stopifnot suppressMessages suppressWarnings switch
    suppressPackageStartupMessages Sys.Date Sys.getenv Sys.time system.time try tryCatch warning
    writeLines install.packages requireNamespace capture.output
"""
_JOBS = {
    _DATA: "pandas' job",
    _PICTURES: "matplotlib's job",
    _LANGUAGE: "plain Python",
    "library require": "an import",
    "source": "an import; scan that file too",
    "data": "a file for read_csv or readRDS; rparity.datasets has a few",
    "as.formula reformulate": "a formula is a string",
    "saveRDS save": "m.save() for a model, or pickle",
    "replicate": "plain Python: a loop",
    "RNGkind RNGversion": "set_seed(sample_kind=)",
    "coefficients": "m.coef()",
    "fitted.values": "m.fitted()",
    "proportions": "prop_table(), from rparity.base",
}


def other_job(name: str) -> str | None:
    """What takes the function's place, if it is one of these."""
    for names, job in _JOBS.items():
        if re.fullmatch("|".join(names.replace(".", r"\.").split()), name):
            return job
    return None
