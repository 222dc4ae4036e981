/** The YAML between the `---` lines at the top of a dataset card. */
export function frontMatterOf(card: string): string | undefined {
  return /^\ufeff?\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---[ \t]*(\r?\n|$)/.exec(card)?.[1];
}
