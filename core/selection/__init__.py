"""The rules that select an augmentation. `rule.py` holds their contract, and `rules.py` their catalogue."""
