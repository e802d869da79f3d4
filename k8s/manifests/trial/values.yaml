# On top of the chart's values-trial.yaml: every role, and a single server of each kind.
{}
