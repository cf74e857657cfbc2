"""What the causal graph page and the simulator page are made of."""
