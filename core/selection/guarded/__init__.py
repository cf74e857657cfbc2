"""The guarded rule: ours, and not the paper’s. docs/guarded-rule.md explains it."""
