import type { BuildInput, CardSection } from '@benchmint/release';
import type { PredictionParameters } from '@benchmint/schemas';
import type { Parameters } from '../parameters';
import { predict } from '../predictions/predict';
import type { Predictions } from '../predictions/predictions';
import { SCREEN_FACTS_PATH } from '../release-paths';
import { releaseSubstrate } from '../release-substrate';
import { comparisonSection, createScorecard } from './compare-models';
import { decideEdges, readoutOf } from './decide-edges';
import { measurementSection, splitSection } from './describe-study';
import { gatherFacts } from './gather-facts';
import { releaseSubset } from './release-subset';
import { withStudy } from './study';

type Substrate = Parameters['substrates'][number];

/** Builds a substrate for each predictor. `finished` releases one that comes as a table. */
export function buildFromScreen(
  input: BuildInput<Parameters>,
  finished: (substrate: Substrate) => Promise<CardSection>,
): Promise<CardSection[]> {
  const { parameters, output } = input;
  return withStudy(input, async (study) => {
    // What can be refused is refused before a model trains for an hour.
    readoutOf(parameters.genes, study.measured.genes);
    const facts = gatherFacts(study);
    const models = new Map<Substrate, Predictions>();
    for (const substrate of parameters.substrates.toSorted(
      (a, b) => Number(!!a.predictions?.command) - Number(!!b.predictions?.command),
    ))
      if (substrate.predictions)
        models.set(substrate, await predict(substrate.name, substrate.predictions, study));

    const sections: CardSection[] = [];
    const compared = [];
    const [perturbations, inPanels, inSubstrates] = [
      new Set<string>(),
      new Set<string>(),
      new Set<string>(),
    ];
    for (const substrate of parameters.substrates) {
      const { name } = substrate;
      const predictions = models.get(substrate);
      if (!predictions) {
        sections.push(await finished(substrate));
        continue;
      }
      const edges = decideEdges(name, predictions, [...models.values()], study);
      const scorecard = createScorecard();
      const released = await releaseSubstrate(name, edges.table, input, (edge) => {
        scorecard.add(edge);
      });
      for (const [reason, rows] of edges.dropped())
        output.countDropped(released.path, reason, rows);
      sections.push({
        ...released.section,
        blocks: [predictions.notes.join(' '), ...released.section.blocks],
      });
      compared.push({
        name,
        origin: originOf(substrate.predictions),
        scorecard,
        panels: released.panelCount,
      });
      for (const perturbation of released.perturbations) perturbations.add(perturbation);
      for (const gene of released.genes) inSubstrates.add(gene);
      for (const gene of released.panelGenes) inPanels.add(gene);
    }

    await output.writeDocument({ path: SCREEN_FACTS_PATH, role: 'screen' }, facts);
    const genes = new Set(parameters.genes ?? (inPanels.size > 0 ? inPanels : inSubstrates));
    const subset =
      study.cells && parameters.cells?.subset
        ? [await releaseSubset(study, study.cells, { perturbations, genes })]
        : [];
    return [
      measurementSection(study),
      splitSection(study),
      ...(compared.length > 1 ? [comparisonSection(compared)] : []),
      ...sections,
      ...subset,
    ];
  });
}

function originOf({ baseline, command }: PredictionParameters = {}): string {
  if (baseline) return `built-in baseline: ${baseline}`;
  return command ? 'a command' : 'a file';
}
