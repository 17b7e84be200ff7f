"""The growth of partykit's tree: Hothorn and Zeileis (2015), JMLR 16, 3905-3909."""
