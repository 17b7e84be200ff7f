"""What lm, glm and the models that are glms share."""
