# ptareport rerun analysis.yaml --draws interim.csv final.csv -o cuts
title: A hypothetical trial at two data cuts
doses: [10, 25, 50, 75, 100, 150]
dose_unit: mg
studied_doses: [0, 150]
draws: {file: final.csv, kind: posterior, independent: true}
model: |
  gain = emax * dose / (ed50 + dose)
units: {gain: points}
labels: {gain: mean gain over placebo}
pta:
  targets: {efficacy: gain >= 7}
  confidence: 0.8
assumptions:
  - The trial and its draws are made up.
