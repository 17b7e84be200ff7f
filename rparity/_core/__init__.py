"""What two or more of R's packages need. It is private as a whole, so its names are plain."""
