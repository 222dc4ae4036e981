import { InputError } from '@benchmint/errors';

/** The file can be read, but is not the sort of table that was asked for. */
export class OtherTableError extends InputError {
  /** What shows that, without the file's name or a remedy. */
  readonly reason: string;

  constructor(place: string, reason: string, remedy: string = '') {
    super(`${place}: ${reason}. ${remedy}`.trimEnd());
    this.reason = reason;
  }
}
