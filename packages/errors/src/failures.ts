/** A failure whose message is written for the user, and is shown without a stack trace. */
export abstract class BenchmintError extends Error {
  abstract readonly exitCode: number;
}

/** Bad usage, or input that cannot be read. */
export class InputError extends BenchmintError {
  readonly exitCode: number = 2;
}

/** The input was understood, and the run still failed. */
export class RunError extends BenchmintError {
  readonly exitCode: number = 1;
}
