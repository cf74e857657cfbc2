"""Every number that the guarded rule's decision depends on, with its reason. All data sets get the same ones.

They were chosen by trial on the development cases that docs/rules.md lists. The image descriptors have
a few sizes of their own, in `preview/descriptors.py`.
"""

from typing import NamedTuple


class Look(NamedTuple):
    side: int
    images: int
    seeds: int
    # Matching is the slow part, so it takes only this many images of each of two domains.
    matched: int


# How much is looked at

# The quick effort must finish while a class watches. The other efforts can afford smaller standard errors.
QUICK_LOOK, CLOSE_LOOK = Look(48, 1500, 2, 160), Look(64, 3000, 3, 160)
# Each domain gives at least this many images, so that having many domains does not leave each with too few.
LEAST_PER_DOMAIN = 30
# A signal of fewer standard errors than this is faint, and is measured again on this many times more images.
FAINT, MORE_IMAGES = 10, 6
# With fewer images than this, finding nothing says little, so the outcome is "too few" and not "alike".
ENOUGH_IMAGES = 150

# Measuring the signals

# Five folds leave each fit four fifths of the images, and share most of their arithmetic.
FOLDS = 5
# The largest classes get slopes of their own, which is how a colour that follows the label is seen. A class
# of fewer images would only fit noise, and more classes would take too long.
OWN_SLOPES, OWN_SLOPES_FROM = 20, 20
# The domain probe's ridge penalty grows with the features and, slightly, with the images. Its guesses are
# rescaled afterwards, so the exact values matter little.
PENALTY_PER_FEATURE, PENALTY_PER_IMAGE = 1.0, 1e-3
# Random features let the label probe see shapes that no linear function of the descriptors shows. There are
# many of them, so its penalty is heavy.
RANDOM_FEATURES, LABEL_PENALTY = 256, 30.0
# A loss is a share of at least this much label signal, or labels that the probe can barely read would make
# every loss look huge.
LEAST_LABEL_SIGNAL = 0.25

# Finding what imitates a domain

# Only the few pairs of domains that lie furthest apart are matched. Each of the few augmentations that
# matching may add costs another pass over all of them.
PAIRS, MAX_PARTS = 3, 3
# A pair needs this many images beyond the first of each class, since one cannot tell a gap from chance.
LEAST_SPARE_IMAGES = 5
# Settings are tried at these shares of an augmentation's reach, which are spaced to find small ones too.
SHARES = (0.035, 0.08, 0.17, 0.33, 0.5, 0.75, 1)
# A setting that leaves less than this share of the gap is worth refining, by these factors in turn.
PROMISING, REFINEMENTS = 0.95, (0.8, 0.9)
# Only the best few augmentations on the widest pair are fitted to all pairs, to save time.
FINALISTS = 2
# Gaps count on a log scale above this size, so that a glaring one does not drown the rest.
SMALL_GAP = 0.3
# A part must close this share of the gap, because nearly any augmentation closes a little by chance.
LEAST_SHARE = 0.12
# An augmentation with a setting is handicapped by this share of the gap, so that a flip wins a near tie: a
# photograph that is upside down also looks turned by half a circle.
HANDICAP = 0.05

# Choosing strengths and extra parts

# Ranges are tried at these multiples of the distance between the furthest domains. The first is the gentlest
# that reaches a new domain beyond them, and stays unless another is worth more by AS_GOOD.
WIDTHS, AS_GOOD = (1.5, 1, 2.5), 0.04
# This many candidates that imitate no domain may join, each from the few most hopeful. Allowing more would
# let the rule hide a domain by wrecking the images.
MAX_UNMATCHED, HOPEFULS = 2, 4

# Deciding

# The chance of taking noise for an effect is the customary 5%, shared among everything that is tried.
FALSE_ALARM = 0.05
# An aspect must explain this much of the domain to mark it, since with many images any trace is significant.
LEAST_SIGNAL = 0.005
# A recipe must remove this share of the domain signal, and each of its parts must add this share, because a
# smaller gain does not repay the harder training.
LEAST_REMOVED, LEAST_ADDED = 0.25, 0.05
# A recipe is cheap if it loses at most this much label signal for the domain signal that it removes. The
# label probe is weaker than a real model, so some loss must be allowed.
CHEAP = 1 / 3
# A recipe that is not cheap, or imitates no domain, has less to vouch for it, and must remove this much more
# than it loses.
PLAINLY_WORTH_IT = 0.4
# The verdict warns that much of the domain is still there if less than this share was removed.
MOSTLY_REMOVED = 0.6
