format_version: 1
name: simulated-example
version: 0.1.0
kind: perturbation
title: Simulated Verify-or-Trust example
license: cc0-1.0
card: card.md
format: csv

sources:
  substrate:
    path: simulated_substrate.csv
    license: CC0-1.0
    citation: Simulated by benchmint
    redistribute: 'yes'
    simulated: true

parameters:
  substrates:
    - name: simulated
      source: substrate
  thresholds:
    q: 0.05
    effect: 0.25
    margin: 0.25
    z: 1.644854
    prediction: 0.25
  panels:
    size: 6
    min_wrong: 2
    min_correct: 5
    seed: 13
  baselines:
    lam: 0.5

hub: { repo: example/simulated }
withdraw:
  - key: { perturbation: SIMULATED_KO1, gene: SIMULATED_GENE1 }
    reason: An example of a withdrawn row.
