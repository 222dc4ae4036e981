#!/usr/bin/env node
import { CommanderError } from 'commander';
import { explainFailure } from './explain-failure';
import { createProgram } from './program';
import { printNote } from './terminal';

/** Set when the bundle is made. */
declare const BENCHMINT_VERSION: string;

// Whoever closed the pipe (`| head`) has read enough. The run goes on, so its exit code holds.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exit(1);
  });
}

// Past `ulimit -f`, the failed write explains itself. Unheard, this signal would end the run first.
process.on('SIGXFSZ', () => undefined);

try {
  await createProgram(BENCHMINT_VERSION).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const { message, exitCode } = explainFailure(error);
    printNote(`error: ${message}`);
    process.exitCode = exitCode;
  }
}
