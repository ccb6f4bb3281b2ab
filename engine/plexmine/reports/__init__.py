"""One page of findings, from the analyses that suit a network."""
