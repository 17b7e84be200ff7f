"""What is compared for each engine: a module's `probes(model)` lists it.

Golden files store answers under the probes' names, so a change to a list needs a new format
version and a migration.
"""
