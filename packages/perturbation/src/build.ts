import type { BuildInput, CardSection } from '@benchmint/release';
import type { Edge } from '@benchmint/schemas';
import { computeBaselines, outcomeOf } from './baselines';
import { methodSection, substrateSection } from './card-sections';
import { drawPanels } from './draw-panels';
import { addToCounts, emptyCounts } from './edge-counts';
import type { Parameters } from './parameters';
import { planPanels } from './plan-panels';
import { describeUndecided, openSubstrate } from './read-substrate';
import { releasePaths } from './release-paths';
import { countEdge, describeSubstrate, type Tally } from './tally';

export async function build(input: BuildInput<Parameters>): Promise<CardSection[]> {
  const sections = [methodSection(input.parameters)];
  for (const substrate of input.parameters.substrates)
    sections.push(await buildSubstrate(substrate, input));
  return sections;
}

async function buildSubstrate(
  { name, source, sheet }: Parameters['substrates'][number],
  { parameters, configFormat, output, source: fileOf }: BuildInput<Parameters>,
): Promise<CardSection> {
  const paths = releasePaths(name, configFormat);
  const { table, undecided } = await openSubstrate(
    { ...fileOf(source), sheet },
    parameters.thresholds,
  );
  const edges = await output.importTable<Edge>(
    { path: paths.substrate, role: 'substrate', config: name },
    table,
  );
  for (const [label, rows] of undecided)
    output.countDropped(paths.substrate, describeUndecided(label), rows);

  const tally: Tally = new Map();
  const counts = emptyCounts();
  for await (const { values } of edges) {
    countEdge(tally, values);
    addToCounts(counts, values);
  }
  const facts = describeSubstrate(tally, parameters.panels);
  const plans = planPanels(tally, parameters.panels);
  if (plans.length === 0) return substrateSection({ name, counts, facts, baselines: undefined });

  const panels = await drawPanels(edges, plans);
  const baselines = computeBaselines(
    panels.map(({ panel }) => outcomeOf(panel)),
    parameters.baselines.lam,
  );
  await output.writeTable({ path: paths.panels, role: 'panels' }, panels);
  await output.writeDocument(
    { path: paths.baselines, role: 'baselines' },
    { ...baselines, substrate: facts },
  );
  return substrateSection({ name, counts, facts, baselines });
}
