"""The words that tell two runs on the same pictures apart."""

from ..experiments.spec import RunSpec


def settings(spec: RunSpec) -> str:
    recipe = [f"recipe “{spec.recipe.title}”"] if spec.recipe else []
    return ", ".join([f"{spec.rule} rule", *recipe, f"{spec.effort} effort", f"seed {spec.seed}"])
