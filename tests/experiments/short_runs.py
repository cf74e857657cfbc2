from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.context import RunContext
from sda_lab.core.experiments.graph_trial import GraphTrial
from sda_lab.core.experiments.schedule import Schedule
from sda_lab.core.results.reporter import Reporter
from sda_lab.core.training.plan import Plans
from sda_lab.core.trials.trial import Hooks


def carry_out(dataset, with_graph=False, **settings):
    spec = make_spec("tinted", **{"candidates": "hue,translate", "seeds": 2, "rule": "paper"} | settings)
    context = RunContext(spec, dataset, "cpu")
    short = context.plans.training.but(epochs=3, min_steps=0, batch_size=32, checkpoint="best")
    context.plans = Plans(context.plans.selection, short)
    schedule = Schedule(context)
    results = {}
    for stage in schedule.stages(results):
        results |= {
            trial: trial.perform(dataset, Hooks())
            for trial in stage
            if with_graph or not isinstance(trial, GraphTrial)
        }
    return Reporter(schedule).report(results, {}, {}, "CPU")
