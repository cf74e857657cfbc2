"""The tested rule: SDA proposes, and a left-out training domain decides. docs/rules.md explains it."""
