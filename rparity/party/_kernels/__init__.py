"""The growth of party's tree: Hothorn, Hornik and Zeileis (2006), JCGS 15, 651-674."""
