import { didYouMean, quote } from '@benchmint/errors';
import type { DefinedError, ErrorObject } from 'ajv';
import type { Schema, SchemaProblem } from './compile-schema';

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a finite number',
  integer: 'a whole number',
  boolean: 'true or false',
  object: 'keys with values',
  array: 'a list',
  null: 'empty',
};

/** An ajv error in words that name the field, what it holds and what it should hold. */
export function describeProblem(raw: ErrorObject): SchemaProblem {
  const error = raw as DefinedError;
  const schema = error.parentSchema as Schema;
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const field = path.length > 0 ? path.join('.') : 'the top level';
  const within = path.length > 0 ? ` in ${field}` : '';
  const mustBe = (wanted: string, cause: SchemaProblem['cause'] = 'value'): SchemaProblem => {
    const found = error.data === null || error.data === '' ? 'empty' : quote(error.data);
    return { path, cause, message: `${field} must be ${wanted}, but is ${found}` };
  };

  switch (error.keyword) {
    case 'additionalProperties': {
      const key = error.params.additionalProperty;
      const advice = didYouMean(key, Object.keys(schema.properties ?? {}));
      return {
        path: [...path, key],
        cause: 'unknown-key',
        message: `unknown key ${quote(key)}${within}. ${advice}`,
      };
    }
    case 'required':
      return {
        path,
        cause: 'missing-key',
        message: `${quote(error.params.missingProperty)} is missing${within}`,
      };
    case 'type': {
      const types = [error.params.type].flat();
      const wanted = types.map((type) => TYPE_NAMES[type] ?? type).join(' or ');
      return mustBe(wanted, types.includes('string') ? 'not-text' : 'value');
    }
    case 'enum':
      return mustBe(error.params.allowedValues.map(quote).join(' or '));
    case 'const':
      return mustBe(quote(error.params.allowedValue));
    case 'pattern':
      return mustBe(schema.$comment ?? `of the form ${error.params.pattern}`);
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return mustBe(`${error.params.comparison} ${error.params.limit}`);
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      if (error.params.limit === 1) return { path, cause: 'value', message: `${field} is empty` };
  }
  return { path, cause: 'value', message: `${field} ${error.message ?? 'is not valid'}` };
}
