from sda_lab.core.experiments.arguments import make_spec
from sda_lab.core.experiments.efforts import Plans
from sda_lab.core.experiments.perform import perform
from sda_lab.core.experiments.setting import Setting
from sda_lab.core.experiments.study import Study


def carry_out(dataset, **settings):
    spec = make_spec("tinted", **{"candidates": "hue,translate", "seeds": 2, "rule": "paper"} | settings)
    setting = Setting(spec, dataset, "cpu")
    short = setting.plans.training.but(epochs=3, min_steps=0, batch_size=32, checkpoint="best")
    setting.plans = Plans(setting.plans.selection, short)
    study = Study(setting)
    results = {}
    for stage in study.stages(results):
        results |= {trial: perform(trial, dataset) for trial in stage}
    return study.report(results, {}, {}, "CPU")
