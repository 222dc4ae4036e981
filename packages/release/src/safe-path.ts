/** Whether a relative path could lead out of its folder, on any system. */
export function leavesFolder(path: string): boolean {
  return /^([/\\]|[A-Za-z][\w+.-]*:)/.test(path) || path.split(/[/\\]/).includes('..');
}
