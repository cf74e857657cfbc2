"""The guarded rule's one setting, for all data sets."""

# The chance of taking noise for an effect, shared among everything that is tried.
FALSE_ALARM = 0.05
# An aspect marks the domain if it explains this much of it.
LEAST_SIGNAL = 0.005
# With fewer images than this, finding nothing says little.
ENOUGH_IMAGES = 150
# Shares of the domain signal: what a recipe must remove, and what each of its parts must add to that.
LEAST_REMOVED = 0.25
LEAST_ADDED = 0.05
# A recipe is cheap if the label signal lost is at most this share of the domain signal removed.
CHEAP = 1 / 3
# Removed less lost: what a recipe must gain if it is not cheap or imitates no domain, and what is a tie.
PLAINLY_WORTH_IT = 0.4
AS_GOOD = 0.04
