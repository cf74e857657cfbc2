"""A spec becomes stages of trials. The catalogue of methods is here too."""
