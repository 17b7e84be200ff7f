# Writes the example data sets that come from R. Run from the project's root.
write_example <- function(data, name, row.names = FALSE) {
  write.csv(data, file.path("rparity", "datasets", paste0(name, ".csv")),
            row.names = row.names, quote = FALSE)
}
write_example(iris, "iris")
write_example(mtcars, "mtcars", row.names = TRUE)
write_example(
  titanic::titanic_train[c("Survived", "Pclass", "Sex", "Age", "Fare", "Embarked")], "titanic"
)
