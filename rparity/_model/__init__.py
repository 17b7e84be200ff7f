"""What the models of all engines share: the record of their call, controls and printed text."""
