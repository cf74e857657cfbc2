"""What pages share: charts, pickers, the graph editor and the panel of a run."""
