"""R's serialization: the objects of an .rds or .RData file, as inert data."""
