"""Every number that the tested rule's decision depends on, with its reason.

All data sets get the same ones.
"""

from ...trials.standing import Bar
from ..guarded.constants import QUICK_LOOK

# The guarded rule only proposes here, so at quick effort its look is coarser than usual.
PROPOSING_LOOK = QUICK_LOOK._replace(side=24, matched=80)
# Screening is the largest cost, so a longer list is cut to the candidates that the guarded rule found best.
MOST_SCREENED = 12
# Accuracies that lie this close are a tie, which the simpler recipe wins. Two seeds of one training differ by
# more.
TIE = 0.01
# Where the domains differ, missing a remedy costs far more than picking a needless one, so the bar is low.
WHERE_DOMAINS_DIFFER = Bar(0.015, 1)
# Where they look alike there is no shift to remedy, and mild augmentation gains a short training a few points
# on almost any images. Only a gain well beyond that is worth selecting.
WHERE_DOMAINS_LOOK_ALIKE = Bar(0.08, 3)
# The guarded rule's pick may help a domain beyond those that are left out, and a short training is hard on a
# strong augmentation. It therefore gives way only to a clear lead.
OVER_THE_GUARDED_PICK = Bar(0.02, 2)
# On a few stand-in images, the best of several remedies often leads by luck, so its lead must be clear.
ON_A_STAND_IN = Bar(0.02, 2)
# A member's say in the vote grows by a factor of e with this much accuracy. Left-out domains rank members
# only roughly, so that one which trails by a few points must keep most of its say.
GENTLENESS = 0.08
# A member with less than this share of the vote is hopeless, and is dropped.
LEAST_SAY = 0.01
# No remedy brings a network that trails a frozen model by this much near enough to sway the vote.
HOPELESS = 0.45
# An aspect holds a shortcut if slopes that all classes share explain less than this share of the domain
# signal that each class's own slopes do. A stain or a camera marks all classes alike, and comes out near 1.
SHARED_SLOPES = 1 / 3
