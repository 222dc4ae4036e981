import { type Explanations, REBUILD } from '@benchmint/release/report';

const SCREENED = 'Score models on the screened configs, which a build makes without such rows.';
const EXTRACT_AGAIN =
  'Extract the paper again, or score on the screened configs, which leave it out.';

export const CHECKS: Explanations = {
  'foreign-extraction': [
    "A paper's entities and relations do not seem to come from its own title and abstract.",
    EXTRACT_AGAIN,
  ],
  'foreign-mechanism': [
    "A paper's mechanism text has few words in common with its title and abstract.",
    EXTRACT_AGAIN,
  ],
  'ungrounded-entity': [
    'An extracted chemical or gene is not in the title or abstract, at least under that name.',
    'Look for a synonym in the abstract; the screened configs leave out the rows that name it.',
  ],
  'ungrounded-relation': [
    "A relation's source or target has no word in common with the paper or its entities.",
    SCREENED,
  ],
  'unsupported-relation': [
    'The sentence that is quoted for a relation is not in the paper, or names neither end.',
    SCREENED,
  ],
  'missing-abstract': [
    'A paper has no abstract, so nothing can be traced to it.',
    'Supply the abstract, or leave the paper out.',
  ],
  'relation-outside-vocabulary': [
    'A relation is not one of the answers that the question allows.',
    SCREENED,
  ],
  'incomplete-relation': ['A relation lacks its source or its target.', SCREENED],
  'conflicting-answers': ['The same question has two different answers.', SCREENED],
  'source-equals-target': ['A relation links a thing to itself.', SCREENED],
  'state-gives-direction': [
    'The target\'s state gives the direction away, as "elevated" does for increases_level.',
    SCREENED,
  ],
  'state-names-answer': [
    'The target\'s state repeats the answer, as "phosphorylated" does for phosphorylates.',
    SCREENED,
  ],
  'row-differs-from-paper': ['A task row is not what its paper gives.', REBUILD],
  'row-unaccounted': ['A row is neither in all of its configs nor listed as left out.', REBUILD],
  'left-out-row-present': ['A row that is listed as left out is in a screened config.', REBUILD],
  'paper-in-two-splits': ['A paper has rows in two splits, so one leaks into the other.', REBUILD],
  'paper-before-cutoff': ['A paper in the after-cutoff config is not known to be later.', REBUILD],
  // These are reasons for leaving a row out of a build.
  'repeated-question': [
    'A paper gives the same question and answer twice.',
    'Nothing: the first is kept.',
  ],
  'missing-mechanism': ['A paper has no mechanism text, which task B needs.', 'Supply the text.'],
  'unresolved-entity': [
    'A chemical or gene is not in PubChem or MyGene.info.',
    'Check its name and species.',
  ],
  'ambiguous-gene': ['A name could mean several genes.', 'Check its name and species.'],
  'rejected-in-review': [
    'The review sheet rejects the row.',
    'Change the verdict, if it is wrong.',
  ],
  'baselines-differ': ['Scoring the shortcuts again gives other values.', REBUILD],
};
