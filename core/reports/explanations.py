"""What the words that describe a run mean, for those who read its page or its report."""

RULE = (
    "A rule is how SDA chooses an augmentation. The paper’s rule takes what hides the site best. The guarded "
    "rule also weighs what the class loses. The tested rule then tries the best ones on a site that it has "
    "left out."
)
SEED = (
    "The seed is the number from which all random draws start. The same seed gives the same result on the "
    "same computer."
)
BALANCED = "Balanced accuracy is the share of right answers, with every class counted alike."
SETTINGS = f"{RULE} A recipe is a list of augmentations. The effort is how long the models train. {SEED}"
