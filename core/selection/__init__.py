"""Selection rules, as pure functions of trial results."""
