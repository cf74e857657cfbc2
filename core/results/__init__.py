"""The results of trials become a report, with its figures, cautions and sentences."""
