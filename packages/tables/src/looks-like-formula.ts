/** Whether a spreadsheet would run this text. A genotype such as `-/-` is harmless. */
export function looksLikeFormula(value: unknown): boolean {
  return typeof value === 'string' && /^(=.|[+@-].*[(|!])/.test(value);
}
