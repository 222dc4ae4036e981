export interface Transfer {
  update(bytesDone: number): void;
  finish(): void;
}

/** How a long step tells the user what it is doing. */
export interface Progress {
  note(message: string): void;
  transfer(label: string, totalBytes: number | undefined): Transfer;
}

export const SILENT: Progress = {
  note: () => undefined,
  transfer: () => ({ update: () => undefined, finish: () => undefined }),
};
