import { explainSystemError, RunError } from '@benchmint/errors';

/** Gives a failure of the file system the message and exit code that the commands give it. */
export async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const message = explainSystemError(error);
    throw message === undefined ? error : new RunError(message, { cause: error });
  }
}
