"""R's random stream, and the samplers that draw from it."""
