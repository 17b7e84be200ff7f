"""What all models share: the contract, controls, calls, results and the saved form."""
