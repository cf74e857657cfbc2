"""The tested rule: SDA proposes, and a left-out training domain decides. docs/tested-rule.md explains it."""
