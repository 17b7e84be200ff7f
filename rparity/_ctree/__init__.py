"""What the ctrees of party and partykit share: their data, nodes, leaves and methods."""
