import { BenchmintError, explainSystemError, messageOf } from '@benchmint/errors';

export function explainFailure(error: unknown): { message: string; exitCode: number } {
  if (error instanceof BenchmintError) return error;
  const explained = explainSystemError(error);
  if (explained !== undefined) return { message: explained, exitCode: 1 };
  const stack = process.env.BENCHMINT_DEBUG && error instanceof Error ? error.stack : undefined;
  const advice =
    'This is a fault in benchmint. Please report it, with the output under BENCHMINT_DEBUG=1.';
  return { message: stack ?? `${messageOf(error)}\n${advice}`, exitCode: 1 };
}
