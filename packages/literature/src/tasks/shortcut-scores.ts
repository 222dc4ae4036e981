import type { ConfigScores } from '@benchmint/schemas';
import { mean, roundStatistic } from '@benchmint/stats';
import type { Relation } from './relations';
import { guessFromState } from './state-hints';

export type Scores = Omit<ConfigScores, 'config'>;

/** What task A yields to rules that know no biology. It needs at least one question. */
export function scoreShortcuts(questions: readonly Relation[]): Scores {
  const answers = questions.map(({ relation }) => relation);
  const classes = [...new Set(answers)].sort();
  const count = (list: string[], relation: string): number =>
    list.filter((other) => other === relation).length;
  const majority = classes.reduce((best, next) =>
    count(answers, next) > count(answers, best) ? next : best,
  );

  function score(guesses: string[]): Scores['majority_class'] {
    const right = answers.filter((answer, index) => answer === guesses[index]);
    const f1 = (relation: string): number =>
      (2 * count(right, relation)) / (count(answers, relation) + count(guesses, relation));
    return {
      accuracy: roundStatistic(right.length / answers.length),
      macro_f1: roundStatistic(mean(Float64Array.from(classes, f1))),
    };
  }

  return {
    rows: answers.length,
    majority_relation: majority,
    majority_class: score(answers.map(() => majority)),
    target_state: score(
      questions.map(({ target_state }) => guessFromState(target_state) ?? majority),
    ),
  };
}
