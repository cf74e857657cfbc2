"""The guarded rule's time against the paper's rule's, and how often it picks hue alone on Colored MNIST."""

from benchmarks.common import hardware, measure_command
from sda_lab.core.data.catalogue import open_dataset
from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.selection.guarded.rule import GuardedRule
from sda_lab.core.trials.trial import Hooks

SEEDS = range(100, 110)


def pick(seed: int) -> str:
    dataset = open_dataset("colored-mnist", seed)
    context = RunContext(make_spec("colored-mnist", seed=seed, rule="guarded"), dataset, "cpu")
    return GuardedRule(context.setup(None)).search.perform(dataset, Hooks()).findings.recipe.text


def main() -> None:
    print(hardware())
    for data in (["rotated-mnist", "--hold-out", "0"], ["colored-mnist"]):
        guarded, paper = (
            measure_command("select", *data, "--rule", rule).seconds for rule in ("guarded", "paper")
        )
        print(
            f"{data[0]}: {guarded:.0f} s against {paper:.0f} s, {guarded / paper:.1f} times (target: at most "
            "3)"
        )
    picks = [pick(seed) for seed in SEEDS]
    print(f"colored-mnist: hue alone in {picks.count('hue')} of {len(picks)} seeds (target: 9): {picks}")


if __name__ == "__main__":
    main()
