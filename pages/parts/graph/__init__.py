"""The drawn graph, which the Causal graph page, the Simulator and the lessons all show."""
