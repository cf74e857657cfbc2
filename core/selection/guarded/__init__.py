"""The guarded rule: ours, and not the paper’s. docs/rules.md explains it."""
