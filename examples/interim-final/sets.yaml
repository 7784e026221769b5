# ptareport rerun analysis.yaml --manifest sets.yaml -o named
sets:
  Interim: interim.csv
  Final: final.csv
  Final, stricter target:
    draws: final.csv
    overrides:
      pta.targets.efficacy: gain >= 8
