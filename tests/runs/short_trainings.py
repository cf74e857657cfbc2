"""Cuts trainings short. Dask's workers load this file, so that they train as the test's process does."""

from sda_lab.core.training.plan import Plan

EPOCHS = 10


def epochs_for(plan, images, whole=Plan.epochs_for):
    """A plan that is meant never to end stays as it is."""
    return epochs if (epochs := whole(plan, images)) > 10**6 else min(epochs, EPOCHS)


def dask_setup(_):
    Plan.epochs_for = epochs_for
